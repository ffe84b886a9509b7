"""How proposals, and what was done with them, look in the terminal."""

import re
from argparse import Namespace
from collections.abc import Iterable, Sequence
from dataclasses import asdict

from hub.cli.display import say_diff, say_table
from hub.cli.output import say, say_json, warn
from hub.home.paths import with_tilde
from hub.home.projects import locate
from hub.home.text import counted, one_line, shorten
from hub.matching.scope import Scope
from hub.pipeline.destinations.reach import Reach
from hub.pipeline.review.showing import Quote, own_words_label, provenance, quotes
from hub.pipeline.review.views import ProposalView, get_proposal
from hub.pipeline.write.apply import Outcome
from hub.store.database import Store

_MOST_EVIDENCE = 10


def say_proposals(views: Sequence[ProposalView]) -> None:
    rows = ((view.id, _state(view), view.risk_level, view.project or "hub-wide", _headline(view)) for view in views)
    say_table(("Id", "Status", "Risk", "Project", "Rule"), rows)


def say_proposal(view: ProposalView, *, diff: bool = True, whole: bool = False, hints: bool = True) -> None:
    """`whole` leaves nothing out. `hints` name the commands for what a review has keys for."""
    mark = " · unverified" if view.unverified else ""
    say(f"{view.id}  {view.status} · {view.action} · {view.risk_level} risk · {view.project or 'hub-wide'}{mark}")
    say(f"\n  {view.summary}\n")
    for label, lines in _facts(view, whole=whole, hints=hints):
        for position, line in enumerate(lines):
            say(f"  {'' if position else label:<14}{line}")
    if diff and view.diff_preview:
        say()
        say_diff(view.diff_preview if whole else _without_new_notes(view.diff_preview))


def _facts(view: ProposalView, *, whole: bool, hints: bool) -> list[tuple[str, list[str]]]:
    """What a reviewer needs beside the rule and the diff, as labelled lines."""
    checkout = f" in {with_tilde(view.checkout)}" if view.checkout else ""
    fallback = view.drafting.get("fallback")
    source = provenance(view)
    labelled = [
        ("Goes to", [f"{view.destination}: {view.target_path}{checkout}"]),
        ("Blocked", [view.blocked] if view.blocked else []),
        ("Warning", view.warnings),
        ("Replaces", [view.replaces] if view.replaces else []),
        (own_words_label(view), [view.own_words] if view.own_words not in ("", view.summary) else []),
        ("Source", [source] if source else []),
        ("Why", [view.rationale] if view.origin.startswith("audit") or view.drafting else []),
        ("Model", [f"not used: {fallback}"] if fallback else []),
        ("Applies to", _scope_line(view.applies_to, view.reach, "; stops the command" * (view.enforce == "block"))),
        ("Suggested", _suggestion(view, hints=hints)),
        ("Tags", [", ".join(view.tags)] if view.tags else []),
        ("Risk", [reason for reason in view.risk_reasons if reason != source]),
        ("Related", [f"{rule.relation} {rule.id} ({rule.status}): {rule.summary}" for rule in view.related]),
        ("Also in", [f"{', '.join(view.also_in)}: it may belong hub-wide"] if view.also_in else []),
        ("Evidence", _evidence(view, whole=whole)),
        ("Grouped", _grouping(view, hints=hints)),
        ("Reason", [view.reason] if view.reason else []),
    ]
    return [(label, lines) for label, lines in labelled if lines]


def _suggestion(view: ProposalView, *, hints: bool) -> list[str]:
    if view.suggests_everywhere:
        words = f"Use it in every project, not only in {view.project}."
    elif view.suggested_scope:
        reach = f" ({view.suggested_reach})" if view.suggested_reach else ""
        words = f"Deliver it only {_scope_in_words(view.suggested_scope)}{reach}."
    else:
        return []
    return [words, f"To accept: chain edit {view.id} --accept-reach"] if hints else [words]


def _scope_in_words(scope: Scope) -> str:
    kinds = (("in", scope.paths), ("on", scope.commands), ("near", scope.symbols))
    parts = []
    for preposition, values in kinds:
        if values:
            parts.append(f"{preposition} " + ", ".join(f"`{value}`" for value in values))
    return " or ".join(parts)


def _evidence(view: ProposalView, *, whole: bool) -> list[str]:
    shown = quotes(view) if whole else quotes(view)[:_MOST_EVIDENCE]
    lines = []
    for quote in shown:
        lines.append(evidence_line(quote, whole=whole))
        if whole:
            lines += _background(view, quote)
    if (more := view.evidence_count - len(shown)) > 0:
        lines.append(f"and {more:,} more")
    return lines


def evidence_line(quote: Quote, *, whole: bool = False) -> str:
    row = quote.capture
    origin = " ".join(filter(None, (row["id"], row["event"], row.get("ts", "")[:10], row.get("client"))))
    words = one_line(quote.words) if whole else shorten(one_line(quote.words), 200)
    if quote.is_quoted:
        words = f"“{words}”"
    return f"{origin}: {words}" + (" (unverified)" if quote.unverified else "")


def _background(view: ProposalView, quote: Quote) -> list[str]:
    """The rule that a quote was taken for, if that is another wording, and the exchange around it."""
    lines = []
    summary = one_line(quote.capture["summary"])
    if quote.is_quoted and summary != view.summary:
        lines.append(f"  as a rule: {summary}")
    return lines + [f"  │ {line}" for line in quote.capture.get("excerpt", "").splitlines()]


def _grouping(view: ProposalView, *, hints: bool) -> list[str]:
    if not view.grouped:
        return []
    words = f"{counted(view.grouped, 'capture')} in other words, taken for the same lesson."
    if hints and view.status != "applied":
        return [words, f"To take apart: chain split {view.id} [CAPTURE]"]
    return [words]


def report(store: Store, proposal_id: str, args: Namespace, done: str) -> None:
    """What a command that changed one proposal prints."""
    if args.json:
        say_json(asdict(get_proposal(store, proposal_id, place=locate(store.home))))
    else:
        say(f"✓ {done}")


def say_outcomes(outcomes: Iterable[Outcome]) -> None:
    for outcome in outcomes:
        if outcome.ok:
            say(f"✓ Applied {outcome.id} to {outcome.target_path} ({outcome.learning_id}).")
        else:
            warn(f"✗ {outcome.id}: {outcome.error}")


def _without_new_notes(diff: str) -> str:
    """A new note and its sidecar repeat the facts above at length, so only the rule and its scope are left."""

    def folded(match: re.Match[str]) -> str:
        rule = re.findall(r"(?m)^\+key_insight: .*", match[0])[:1]
        scope = re.findall(r"(?m)^\+applies_to:.*(?:\n\+  .*)*", match[0])[:1]
        return "\n".join([match[1], *rule, *scope, ""])

    return re.sub(r"(?m)^--- /dev/null\n(\+\+\+ b/.*/L-\w+\.(?:md|entities\.yaml))\n@@.*\n(?:\+.*\n)*", folded, diff)


def _state(view: ProposalView) -> str:
    marks = [view.status]
    if view.blocked:
        marks.append("blocked")
    if view.unverified:
        marks.append("unverified")
    return ", ".join(marks)


def _headline(view: ProposalView) -> str:
    action = "" if view.action == "add" else f"[{view.action}] "
    return action + view.summary + (f" ({counted(view.evidence_count, 'capture')})" if view.evidence_count > 1 else "")


def _scope_line(scope: Scope, reach: Reach | None, suffix: str = "") -> list[str]:
    flags = [f'--{kind[:-1]} "{value}"' for kind, values in vars(scope).items() for value in values]
    return [" ".join(flags) + (f" ({reach})" if reach else "") + suffix] if flags else []
