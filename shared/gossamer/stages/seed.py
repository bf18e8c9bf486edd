"""The seed stage: the heartbeat, which also sends notifications, and what someone asks for."""

from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct, ValidationError, convert, to_builtins

from gossamer.errors import GossamerError, UsageError
from gossamer.frontier import heartbeat, monthly_limit, pauses, runs, takeover
from gossamer.frontier.records import Run, RunOptions
from gossamer.frontier.tables import Frontier
from gossamer.settings import MANUAL, REPARSE, Settings
from gossamer.stages.beat import stack_beat
from gossamer.stages.context import Context
from gossamer.stages.notify.alerts import Alert
from gossamer.store.keys import run_key

_SENDING_SECONDS = 25.0  # from an invocation's start; with the slowest last message, still within its minute


class StartEvent(Struct):
    """The event that starts a run."""

    site: str
    mode: Literal["full", "reparse", "retry"] = "full"
    refetch: bool = False
    accept: bool = False


class NotifyEvent(Struct):
    """The event of `gossamer notify`."""

    notify: str  # the site
    trial: Literal["test", "dry_run"]


def handle(context: Context, event: Mapping[str, Any], alert: Alert | None = None) -> dict[str, Any]:
    """An event with no site is a heartbeat. Its time is not used, so a late or second one is harmless."""
    context.frontier.check_format()
    deadline = context.runtime.now() + _SENDING_SECONDS
    if "publish" in event:
        return _publish_new(context)
    if "site" not in event and "notify" not in event:
        return stack_beat(context, deadline, alert)
    try:
        asked = convert(event, StartEvent) if "site" in event else convert(event, NotifyEvent)
    except ValidationError as error:
        raise UsageError(f"bad event: {error}") from None
    return start(context, asked) if isinstance(asked, StartEvent) else _try_out(context, asked, deadline)


def _publish_new(context: Context) -> dict[str, Any]:
    """Let commands know of sites that no heartbeat has seen yet, and start nothing."""
    frontier = context.frontier
    published = heartbeat.published(frontier)
    new = {name: frontier.sites[name] for name in context.sites if name not in published}
    heartbeat.publish(frontier, published, new)
    return {"published": sorted(new)}


def _try_out(context: Context, asked: NotifyEvent, deadline: float) -> dict[str, Any]:
    from gossamer.stages.notify import trials

    settings = _deployed(context, asked.notify)
    if asked.trial == "test":
        return {"trials": to_builtins(trials.send_samples(settings, context.client, context.runtime))}
    return {"trials": to_builtins(trials.dry_run(context, settings, deadline))}


def _deployed(context: Context, site: str) -> Settings:
    if settings := context.frontier.sites.get(site):
        return settings
    known = ", ".join(sorted(context.frontier.sites)) or "none"
    raise UsageError(f"no site named {site} is deployed (deployed: {known})")


def start(context: Context, asked: StartEvent) -> dict[str, Any]:
    """Open a run, unless one is open. Either way, say which run to follow."""
    frontier = context.frontier
    context.load_repair(asked.site)
    settings = _deployed(context, asked.site)
    published = heartbeat.published(frontier)
    if refusal := takeover.refusal(frontier, published.get(asked.site), settings):
        raise UsageError(refusal)
    heartbeat.publish(frontier, published, {asked.site: settings})
    if asked.mode != "reparse":  # which makes no request
        _check_controls(frontier, asked.site)
    pauses.apply(frontier, asked.site)
    reparse = MANUAL if settings.policy.starts_reparse_as_usual else REPARSE
    triggers = {"full": (MANUAL,), "reparse": (reparse,), "retry": ()}
    order = RunOptions(asked.mode, triggers[asked.mode], asked.refetch, asked.accept)
    while True:
        stored = frontier.runs.get(run_key(asked.site))
        run = stored.value if stored else Run()
        if run.phase == "resetting":
            raise GossamerError(f"a reset of {asked.site} has not ended; run `gossamer reset` again")
        if run.is_open:
            return {"site": asked.site, "run": run.number, "started": False}
        runs.open_run(frontier, settings, stored, run, order, context.runtime.now())
        if frontier.run(asked.site).number > run.number:
            return {"site": asked.site, "run": run.number + 1, "started": True}


def _check_controls(frontier: Frontier, site: str) -> None:
    controls = frontier.controls()
    pauses.check(controls, site)
    is_raised = controls.limit_reached != frontier.tuning.monthly_pages
    if not is_raised and (refusal := monthly_limit.refusal(controls, frontier.runtime.now())):
        raise GossamerError(refusal)
