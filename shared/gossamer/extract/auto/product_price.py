"""Which amount is paid: the structured data's, where the page bears it out, and otherwise the page's."""

import re
from dataclasses import dataclass

from gossamer.extract.auto import product_words as words
from gossamer.extract.auto.product_amounts import Amount
from gossamer.extract.auto.product_layout import Box, Layout
from gossamer.extract.auto.product_markup import Offer
from gossamer.extract.auto.product_roles import CURRENT, EXTRA, LINK, PRICE, STRUCK, UNSEEN, UNTAXED, USUAL

# Scores at which an amount is taken for the price, and at which it overrules the structured data.
_LIKELY, _SURE = 2.5, 5.0
_FURTHER_SALE = re.compile(r"\W*(?:sale|now)\W*", re.IGNORECASE)
_PERCENTAGE = re.compile(r"(?<![\d.,])(\d\d?)\s?%")
_BESIDE = 90  # characters between the amounts of one price tag


@dataclass
class Price:
    paid: float | None = None
    regular: float | None = None
    shown: Amount | None = None
    offer: Offer | None = None


def price_of(layout: Layout, amounts: list[Amount], offers: list[Offer], buttons: list[Box]) -> Price:
    offers = [offer for offer in offers if offer.price]
    best = _best(layout, amounts, {offer.price for offer in offers if offer.price}, buttons)
    if best is None:
        offer = min(offers, key=lambda offer: offer.price or 0, default=None)
        return Price(offer.price, _above(offer.regular_price, offer.price), None, offer) if offer else Price()
    best = paid_among(best, beside(best, amounts), layout)
    offer = next((offer for offer in offers if offer.price == best.value), None)
    copies = [best, *[one for one in amounts if one.value == best.value and not one.roles & UNSEEN][:4]]
    tags = [(one, beside(one, amounts)) for one in copies]
    # A note on the former price may stand between the two.
    previous = amounts[: amounts.index(best)][-1:]
    tags.append((best, [one for one in beside(best, previous, 400) if one.roles & STRUCK]))
    struck = next(filter(None, (regular_among(one, others, layout) for one, others in tags)), None)
    regular = struck.value if struck else _above(offer.regular_price if offer else None, best.value)
    return Price(best.value, regular, best, offer)


def _best(layout: Layout, amounts: list[Amount], claimed: set[float], buttons: list[Box]) -> Amount | None:
    able = [
        amount
        for amount in amounts
        if not amount.roles & STRUCK
        and (not amount.roles & LINK or amount.value in claimed)
        and (not amount.roles & EXTRA or _is_main(amount, amounts, claimed))
    ]
    if not able:
        return None
    anchor = layout.headline.start if layout.headline else 0
    first = next((one for one in able if one.start >= anchor and not one.roles & (UNSEEN | LINK)), None)
    scored = [(_score(one, layout, buttons) + (one is first), one) for one in able]
    score, best = max(scored, key=lambda entry: entry[0] + 4 * (entry[1].value in claimed))
    if not claimed:
        if not best.roles & PRICE and words.ON_REQUEST.search(
            words.plain(layout.text[anchor : anchor + 600])
        ):
            return None
        # Where nothing can be bought, an amount some way down the page is seldom the price.
        return (
            best
            if score >= (_LIKELY if buttons or layout.distance(best.start) < 600 else _SURE + 1)
            else None
        )
    if best.value in claimed or (score >= _SURE and (best.roles & PRICE or company(best, layout) < 15)):
        return best
    # A weaker amount will do if it explains the claim: that has lost its point, or has been struck out.
    explained = {round(best.value * 100), best.value / 1000}
    explained |= {one.value for one in beside(best, amounts) if one.roles & STRUCK}
    return best if explained & claimed else None


def _score(amount: Amount, layout: Layout, buttons: list[Box]) -> float:
    roles, box = amount.roles, amount.box
    neighbours, distance = company(amount, layout), layout.distance(amount.start)
    has_own_element = box.end - box.start <= amount.end - amount.start + 3
    score = 2.0 * bool(roles & PRICE) + 1.5 * bool(amount.mark) + 1.0 * bool(roles & CURRENT)
    score += 3 / (1 + distance / 300) - min(distance / 2500, 3)
    score += 1.0 * any(-100 < button.start - amount.end < 400 for button in buttons)
    score += 0.5 * (box.tag in ("h1", "h2", "h3", "strong", "b", "ins")) + 0.5 * has_own_element
    score -= 0 if has_own_element and roles & PRICE else min(max(neighbours - 20, 0) / 15, 3)
    score -= 3.0 * bool(roles & UNSEEN) + 2.5 * bool(roles & LINK)
    return score - 2.0 * any(one.tag == "label" for one in box.outwards(3))  # an option


def company(amount: Amount, layout: Layout) -> int:
    """How many other characters its line has."""
    return len(layout.before(amount.start, 100)) + len(layout.after(amount.end, 100))


def _is_main(amount: Amount, amounts: list[Amount], claimed: set[float]) -> bool:
    """Floor tiles are sold by the metre, and then that is their price."""
    return amount.value in claimed and not any(
        one.mark and not one.roles & (EXTRA | STRUCK | UNSEEN) for one in beside(amount, amounts)
    )


def beside(amount: Amount, amounts: list[Amount], within: int = _BESIDE) -> list[Amount]:
    """The rest of its price tag, nearest first."""
    gaps = [
        (max(one.start - amount.end, amount.start - one.end), one) for one in amounts if one is not amount
    ]
    family = set(amount.box.outwards(6))
    return [
        one
        for gap, one in sorted(gaps, key=lambda entry: entry[0])
        if gap < within and family.intersection(one.box.outwards(6))
    ]


def paid_among(best: Amount, others: list[Amount], layout: Layout) -> Amount:
    """The price with tax before the one without, and the reduced price before the usual one."""
    for other in others:
        if other.roles & (STRUCK | EXTRA | UNSEEN) or not other.mark:
            continue
        if best.roles & UNTAXED and not other.roles & UNTAXED and 1 < other.value / best.value < 1.3:
            return other
        usual = best.roles & USUAL and not other.roles & (USUAL | UNTAXED)
        if usual and other.roles & (PRICE | CURRENT) and 0.1 < other.value / best.value < 1:
            return other
        is_next = other.roles & ~best.roles & CURRENT and 0 < other.start - best.end < 4
        is_marked_down = is_next or _FURTHER_SALE.fullmatch(layout.text[best.end : other.start])
        if (is_marked_down and other.value < best.value) or _is_reduced(best, other, layout):
            return other
    return best


def _is_reduced(former: Amount, paid: Amount, layout: Layout) -> bool:
    """Where only a style sheet strikes a price out, the percentage beside the two tells of it."""
    start, end = min(former.start, paid.start), max(former.end, paid.end)
    if former.value <= paid.value or end - start > 50 or (former.roles | paid.roles) & (UNTAXED | EXTRA):
        return False
    saved = 100 * (1 - paid.value / former.value)
    around = layout.text[max(start - 40, 0) : end + 30]
    return any(abs(int(share) - saved) < 1 for share in _PERCENTAGE.findall(around))


def regular_among(paid: Amount, others: list[Amount], layout: Layout) -> Amount | None:
    for other in others:
        former = other.roles & (STRUCK | USUAL & ~paid.roles) and not other.roles & (UNSEEN | EXTRA)
        if former and other.roles & UNTAXED <= paid.roles & UNTAXED and paid.value < other.value:
            return other
        if not other.roles & UNSEEN and _is_reduced(other, paid, layout):
            return other
    return None


def _above(regular: float | None, paid: float | None) -> float | None:
    return regular if regular and paid and regular > paid else None
