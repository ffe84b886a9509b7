"""From what matches to what is pushed: rank, then leave out what is muted, was shown already, or does not fit."""

from __future__ import annotations

from hub.delivery import block, triggers
from hub.delivery.log import record
from hub.delivery.lookup import DeliveryRule, Table
from hub.delivery.mutes import muted
from hub.delivery.sessions import SessionMemory
from hub.delivery.sites import table_shares
from hub.matching.effects import CallEffects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from hub.delivery.loaded import Loaded
    from hub.delivery.lookup import Match

    Scores = dict[Match, float]
    Scored = list[tuple[float, DeliveryRule]]

_SEEN_IN_PASSING = 0.5  # a symbol somewhere in a file that is read counts for less than one in an edit
_MOST_FROM_ELSEWHERE = 20
_MOST_PASSED_OVER = 1000  # in looking for a rule that is left; beyond that, one is taken to be
_MOST_WEIGHED = 30  # of the rules that share a trigger, so many are compared with the call
_MOST_CHARACTERS = 4000  # of a call's text
_STEM = 6  # letters, so that "refunded" meets "refund"
_NO_LETTERS = dict.fromkeys(b"0123456789!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", " ")
# Any rule may have these, and so may any code or path.
_COMMON = """the and for not never always use with from this that when are all any but into don only must should each
    before after instead keep new let var def const return import export function class self true false none null src"""


class Filter:
    """What the user and the audit have said about rules since the table was written."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._muted = muted(table.home)

    def passes(self, rule: DeliveryRule) -> bool:
        """Return whether the rule may be pushed, and mark it if it is stale in this checkout."""
        rule.stale = rule.id in self._table.stale_ids()
        return rule.key not in self._muted and self._table.stands(rule)


class _Fit:
    """Orders rules of one priority by the words that they share with a call's text and paths."""

    def __init__(self, call: CallEffects | None, root: str) -> None:
        self._call = call
        self._root = root
        self._stems: set[str] | None = None  # read once there are rules to choose between

    def order(self, rule: DeliveryRule) -> tuple[int, int, tuple[int, float, str]]:
        return -rule.priority, -self._shared(rule), rule.order

    def reordered(self, group: Iterator[DeliveryRule]) -> Iterator[DeliveryRule]:
        """Yield a trigger's rules with the first few in this order. The rest are read only if they are needed."""
        first = [rule for _, rule in zip(range(_MOST_WEIGHED), group, strict=False)]
        yield from sorted(first, key=self.order) if len(first) > 1 else first
        yield from group

    def _shared(self, rule: DeliveryRule) -> int:
        if self._call is None:
            return 0
        if self._stems is None:
            self._stems = self._stems_of(self._call)
        return len(self._stems & _stems(rule.summary)) if self._stems else 0

    def _stems_of(self, call: CallEffects) -> set[str]:
        paths = " ".join(path.removeprefix(self._root) for path in call.paths)
        text = f"{paths} {call.text[:_MOST_CHARACTERS]}"[:_MOST_CHARACTERS]
        humps_apart = text.translate({code: f" {chr(code)}" for code in range(ord("A"), ord("Z") + 1)})
        return (_stems(text) | _stems(humps_apart)) - _stems(_COMMON)


def _stems(text: str) -> set[str]:
    """Return how the words of a text begin. It does without `re`, which a tool hook has no time to import."""
    words = set(text.lower().translate(_NO_LETTERS).split())
    return {word.removesuffix("s")[:_STEM] for word in words if len(word) > 2}


def call_matches(table: Table, call: CallEffects) -> Scores:
    """Return the triggers that a tool call sets off, and how specific each is."""
    in_passing = scored(triggers.in_viewed_files(table, call))
    scores = {match: score * _SEEN_IN_PASSING for match, score in in_passing.items()}
    share = table_shares(table, call)[0]
    return scores | scored(triggers.in_call(table, call, share.commands, share.paths))


def rules_elsewhere(table: Table, call: CallEffects) -> Scored:
    """Return the rules that a call sets off in other projects than the session's, as `related` for `choose`."""
    found: Scored = []
    for share in table_shares(table, call)[1:]:
        matches = scored(triggers.in_share(share.table, share.commands, share.paths))
        passes = Filter(share.table).passes
        for match, score in matches.items():
            for group in share.table.triggered(match):
                found += [(score, rule) for rule in _leading(filter(passes, group), _MOST_FROM_ELSEWHERE)]
    return found


def scored(matches: Iterable[Match]) -> Scores:
    return {match: triggers.specificity(*match) for match in matches}


def choose(
    table: Table,
    session: SessionMemory,
    matches: Scores,
    related: Scored | None = None,
    *,
    room: int = block.MOST_BYTES,
    loaded: Loaded | None = None,
    call: CallEffects | None = None,
) -> list[DeliveryRule]:
    """Pick the best few rules that the session has not had from Chain or from a file, and record that it has them now.

    `related` are rules with a score of their own. The order is: stale ones last, then score, priority, the words
    shared with the `call`, and votes with recency. Call it with the session entered.
    """
    most = _allowance(table, session)
    if most <= 0:
        return []
    is_due = _due_test(table, session, loaded)
    fit = _Fit(call, table.root)
    ranked = [(score, rule) for score, rule in related or () if is_due(rule)]
    for match, score in matches.items():
        for group in table.triggered(match):
            ranked += [(score, rule) for rule in _leading(filter(is_due, fit.reordered(group)), most)]
    if len(ranked) > 1:
        ranked.sort(key=lambda pair: (pair[1].stale, -pair[0], fit.order(pair[1])))
    chosen = fitting([rule for _, rule in ranked], room - block.size(block.HEADING))[:most]
    session.add([rule.key for rule in chosen], capped=True)
    record_loaded(table, session, loaded)
    return chosen


def any_left(table: Table, session: SessionMemory, loaded: Loaded) -> bool:
    """Return whether `choose` could still pick a rule, whatever matched. Call it with the session entered.

    If not, the rules that the client has from its files are recorded now, since no match will come to do it.
    """
    if _allowance(table, session) <= 0:
        return False
    is_due = _due_test(table, session, loaded)
    for passed_over, rule in enumerate(table.other_than(session.shown)):
        if passed_over == _MOST_PASSED_OVER or is_due(rule):
            return True
    record_loaded(table, session, loaded)
    return False


def _allowance(table: Table, session: SessionMemory) -> int:
    """Return how many rules this call may bring."""
    from hub.home.settings import settings_or_defaults  # most calls match nothing, and never come here

    settings = settings_or_defaults(table.home)
    most: int = settings["delivery.maxPerCall"]
    if session.id:
        most = min(most, settings["delivery.maxPerSession"] - session.used)
    return most


def _due_test(table: Table, session: SessionMemory, loaded: Loaded | None) -> Callable[[DeliveryRule], bool]:
    passes = Filter(table).passes

    def is_due(rule: DeliveryRule) -> bool:
        if rule.key in session.shown or not passes(rule):
            return False
        return not (loaded and loaded.has(rule))

    return is_due


def record_loaded(table: Table, session: SessionMemory, loaded: Loaded | None) -> None:
    rules = loaded.record() if loaded else []
    if rules and session.id:
        log_rules(table, session, "loaded", rules)


def fitting(
    rules: Iterable[DeliveryRule], room: int, is_wanted: Callable[[DeliveryRule], bool] = bool
) -> list[DeliveryRule]:
    """Keep whole rules that are wanted, each once and in order, as far as they fit in `room` bytes."""
    kept: dict[str, DeliveryRule] = {}
    for rule in rules:
        if rule.key in kept:
            continue
        needed = block.size(block.rule_line(rule))
        if needed <= room and is_wanted(rule):
            kept[rule.key] = rule
            room -= needed
    return list(kept.values())


def log_rules(table: Table, session: SessionMemory, kind: str, rules: list[DeliveryRule], text: str = "") -> None:
    record(
        table.home,
        kind,
        [rule.id for rule in rules],
        session=session.id,
        client=session.client,
        project_id=table.project_id,
        bytes=len(text.encode()),
    )


def _leading(rules: Iterable[DeliveryRule], count: int) -> Iterator[DeliveryRule]:
    """Yield rules until `count` of them were not stale."""
    for rule in rules:
        yield rule
        if not rule.stale:
            count -= 1
        if count == 0:
            return
