"""A site's results in the form that the parse stage commits. It runs in the parse process."""

import traceback
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from isal import isal_zlib
from msgspec import json
from msgspec.structs import replace

from gossamer import limits
from gossamer.frontier import counts, page_traits, shares
from gossamer.frontier.link_graph import MOST_NAMES
from gossamer.frontier.link_names import can_be_planned, name_of
from gossamer.model import Failure, Item, Outcome, Parsed, Request, Response
from gossamer.scope import SlowRuleError
from gossamer.settings import Settings
from gossamer.sites.site import Site
from gossamer.stages.worker.calendar_trap import cut_endless
from gossamer.stages.worker.page_items import distinct, sort_key, summary_of
from gossamer.stages.worker.protocol import (
    ExtractedItem,
    ParseCall,
    ParseResult,
    RepairCall,
    StartCall,
    WorkerCall,
)
from gossamer.store import token_patches
from gossamer.store.warc import DamagedRecordError, read_record

# `why` works these out again from the URL, so they need no example.
_PLAIN_REFUSALS = frozenset(
    {"other_host", "denied", "not_allowed", "url_too_long", "repeating_path", "action_link"}
)
_EXAMPLES_PER_PAGE = 20
_EXAMPLE_LENGTH = 300
_NOTE_LENGTH = 200


def run_calls(site: Site, settings: Settings, calls: Iterable[WorkerCall]) -> Iterator[bytes]:
    """One encoded ParseResult for each call. Whatever a site raises fails only that page."""
    seen: set[tuple[object, ...]] = set()
    for call in calls:
        try:
            result = _run_call(site, settings, call)
            if not isinstance(call, RepairCall) and call.names_links:
                _name_links(result, settings)
            if len(result.links) > limits.LINKS_PER_PAGE:
                result.links, result.shares = (
                    [],
                    [isal_zlib.compress(share, 1) for share in shares.dealt(result.links)],
                )
            result.links = [link for link in result.links if _mark(link) not in seen]
            encoded = json.encode(result)
            if len(encoded) > limits.RESULT_BYTES:  # more than the process that stores it should hold
                most = limits.RESULT_BYTES // limits.MB
                result = ParseResult(
                    failure=Failure(Outcome.TOO_LARGE, f"its items and links are over {most} MB")
                )
                encoded = json.encode(result)
        except MemoryError:
            encoded = failed(Outcome.TOO_LARGE, "parsing it needs more memory than there is")
        except SlowRuleError as error:
            encoded = failed(Outcome.PARSE_TIMEOUT, str(error))
        except DamagedRecordError:
            encoded = json.encode(ParseResult(damaged=True))
        except Exception as error:
            encoded = failed(Outcome.PARSE_ERROR, "".join(traceback.format_exception(error, limit=-4)))
        else:
            if len(seen) > limits.LINKS_PER_PAGE:
                seen.clear()
            # The links of a failed page may be set aside.
            if not result.failure and not (isinstance(call, ParseCall) and call.apart):
                seen.update(map(_mark, result.links))
        yield encoded


def failed(outcome: Outcome, detail: str) -> bytes:
    return json.encode(ParseResult(failure=Failure(outcome, detail.encode("utf-8", "replace").decode())))


def _name_links(result: ParseResult, settings: Settings) -> None:
    """In order, so that a page which only shuffles its links has not changed them."""
    if len(result.links) <= MOST_NAMES and all(map(can_be_planned, result.links)):
        result.names = "\n".join(sorted([name_of(link, settings) for link in result.links]))
    else:
        result.counts[counts.UNPLANNED] = 1


def _mark(link: Request) -> tuple[object, ...]:
    return link.key, link.itag, link.age, link.min_age, link.depth, link.force


def _run_call(site: Site, settings: Settings, call: WorkerCall) -> ParseResult:
    if isinstance(call, StartCall):
        return _summarised(site.start(call.trigger, call.now), settings, None, {})
    if isinstance(call, RepairCall):
        from gossamer.stages.worker.repair_call import work_out

        return ParseResult(repair=work_out(call))
    request = call.request
    response = _response(call)
    if (
        300 <= response.status < 400
        and not response.failure
        and (moved := _onward(request, response, settings))
    ):
        if isinstance(moved, Failure):
            return ParseResult(failure=moved)
        return ParseResult(links=[moved], leaf=False, redirected=True)
    parsed = site.parse(request, response, call.memo)
    leaf = not (parsed.links or parsed.messages or parsed.rows_left_out)  # so that each run counts those
    # An author who sets a bound has said how far to go.
    unbounded = settings.max_pages is None and settings.max_depth is None
    if unbounded and settings.policy.cuts_endless_calendars:
        cut_endless(request, parsed)
    may_compare = bool(call.earlier) and settings.policy.compares_copies
    compared, detoured = may_compare and call.edited, may_compare and response.detoured
    copy = read_record(call.earlier) if compared or detoured else None
    before = site.parse(request, copy, call.memo) if copy else Parsed()
    earlier = before.items
    result = _summarised(
        parsed, settings, request, {sort_key(item, request, settings): item for item in earlier}
    )
    result.compared, result.leaf, result.oddities = compared, leaf, page_traits.oddities(response)
    result.other_items = detoured and _identities(earlier).isdisjoint(_identities(parsed.items))
    result.other_links = (
        detoured and copy is not None and copy.status < 300 and _has_lost_links(before, parsed)
    )
    may_be_error = may_compare and not result.failure
    if may_be_error and (failure := _soft_error(site, settings, call, response, parsed, result)):
        return ParseResult(failure=failure)
    if call.seeks_tokens and call.earlier and call.usual and call.usual.digest == result.summary.digest:
        with suppress(DamagedRecordError):
            result.stencil = token_patches.learn(read_record(call.earlier).body, response.body)
    return result


def _soft_error(
    site: Site, settings: Settings, call: ParseCall, response: Response, parsed: Parsed, result: ParseResult
) -> Failure | None:
    """The old copy is parsed only on a sign of loss, so an ordinary change costs little."""
    from gossamer.stages.worker import soft_errors

    request, usual = call.request, call.usual
    if usual is None:
        return None
    try:
        copy = read_record(call.earlier)
    except DamagedRecordError:
        return None
    if 300 <= copy.status < 400:  # a redirect shows nothing of what a good page looks like
        return None
    if cut := soft_errors.cut_short(response, copy):
        return cut
    continued = request.continues_item
    if not (
        continued
        or (result.leaf and not usual.leaf)
        or soft_errors.gives_less(result.summary.counts, usual.counts)
        or soft_errors.has_shrunk(response, copy)
    ):
        return None
    before = site.parse(request, copy, call.memo)
    if before.items and not usual.counts and not call.edited:  # the copy itself was not believed
        return None
    published = {field for field, had in usual.fields.items() if had.filled} & settings.declared_fields
    return soft_errors.soft_error(response, parsed, copy, before, published, continued=continued)


def _response(call: ParseCall) -> Response:
    if not call.record:
        return call.response or Response(call.request.url)
    archived = read_record(call.record)
    response = replace(call.response, body=archived.body) if call.response else archived
    response.fetched_at = call.fetched_at
    return response


def _onward(request: Request, response: Response, settings: Settings) -> Request | Failure | None:
    from gossamer.web import redirects

    follows = settings.http.under(request.http).allow_redirects is not False
    return (
        redirects.onward(request, response, settings) if follows and redirects.is_redirect(response) else None
    )


def _summarised(
    parsed: Parsed, settings: Settings, request: Request | None, earlier: dict[str, Item]
) -> ParseResult:
    others: Counter[str] = Counter({counts.OVERFULL: 1} if _is_overfull(parsed) else {})
    for note, n in islice(parsed.notes.items(), counts.MOST_NOTES):
        others[counts.name(counts.NOTE, note[-_NOTE_LENGTH:])] += n
    found = []
    for item in parsed.items:
        key = sort_key(item, request, settings)
        as_it_was = earlier[key].fields if key in earlier else None
        found.append(ExtractedItem(key, item.target, item.url, item.fields, as_it_was, item.key))
    if len(found) > 1:
        for (target, _), n in Counter((item.target, item.key) for item in found).items():
            if n > 1:
                others[counts.name(counts.NOTE, f"same key twice on a page: {target}")] += n - 1
        found = distinct(found)
    for reason, n in Counter(reason for reason, _ in parsed.refused).items():
        others[counts.name(counts.REFUSED, reason)] = n
    examples = (
        (url, reason)
        for reason, url in parsed.refused
        if reason not in _PLAIN_REFUSALS and url.startswith("http") and len(url) <= _EXAMPLE_LENGTH
    )
    return ParseResult(
        items=found,
        links=parsed.links,
        summary=summary_of(found, settings),
        targets=parsed.targets,
        reach=len(parsed.links)
        + sum(item.target in settings.listings and item.own_key is not None for item in found),
        finds=parsed.finds,
        begins_items=any(link.continues_item for link in parsed.links),
        counts=others,
        refused=dict(islice(examples, _EXAMPLES_PER_PAGE)),
        failure=parsed.failure,
        files=parsed.files,
        messages=parsed.messages,
        memo=parsed.memo,
        volatile=parsed.volatile,
        estimates=parsed.estimates,
    )


def _has_lost_links(before: Parsed, parsed: Parsed) -> bool:
    """More than a quarter, since a maintenance page may keep the site's menus."""
    had = {link.key for link in before.links}
    return 4 * len(had - {link.key for link in parsed.links}) > len(had)


def _identities(items: list[Item]) -> set[tuple[str, str]]:
    """Whatever their URL."""
    return {(item.target, item.row if item.key is None else item.key) for item in items}


def _is_overfull(parsed: Parsed) -> bool:
    return bool(parsed.rows_left_out) or any(reason == "too_many_links" for reason, _ in parsed.refused)
