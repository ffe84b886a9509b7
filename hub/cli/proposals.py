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
from hub.knowledge.learning import Scope
from hub.pipeline.apply import Outcome
from hub.pipeline.reach import Reach
from hub.pipeline.views import ProposalView, get_proposal
from hub.store.database import Store

_MOST_EVIDENCE = 5


def say_proposals(views: Sequence[ProposalView]) -> None:
    rows = ((view.id, _state(view), view.risk_level, view.project or "hub-wide", _headline(view)) for view in views)
    say_table(("Id", "Status", "Risk", "Project", "Rule"), rows)


def say_proposal(view: ProposalView, *, diff: bool = True, whole: bool = False) -> None:
    say(f"{view.id}  {view.status} · {view.action} · {view.risk_level} risk · {view.project or 'hub-wide'}")
    say(f"\n  {view.summary}\n")
    for label, lines in facts(view):
        for position, line in enumerate(lines):
            say(f"  {'' if position else label:<11}{line}")
    if diff and view.diff_preview:
        say()
        say_diff(view.diff_preview if whole else _without_new_notes(view.diff_preview))


def facts(view: ProposalView) -> list[tuple[str, list[str]]]:
    """What a reviewer needs beside the rule and the diff, as labelled lines."""
    checkout = f" in {with_tilde(view.checkout)}" if view.checkout else ""
    evidence = [
        f"{row['event']} {row.get('ts', '')[:10]}: {shorten(one_line(row.get('excerpt') or row['summary']), 200)}"
        for row in view.evidence[:_MOST_EVIDENCE]
    ]
    more = view.evidence_count - len(evidence)
    fallback = view.drafting.get("fallback")
    labelled = [
        ("Goes to", [f"{view.destination}: {view.target_path}{checkout}"]),
        ("Blocked", [view.blocked] if view.blocked else []),
        ("Warning", view.warnings),
        ("Replaces", [view.replaces] if view.replaces else []),
        ("Your words", [view.own_words] if view.own_words not in ("", view.summary) else []),
        ("Why", [view.rationale] if view.origin.startswith("audit") or view.drafting else []),
        ("Model", [f"not used: {fallback}"] if fallback else []),
        ("Applies to", _scope_line(view.applies_to, view.reach, "; stops the command" * (view.enforce == "block"))),
        ("Suggested", _scope_line(view.suggested_scope, view.suggested_reach)),
        ("Tags", [", ".join(view.tags)] if view.tags else []),
        ("Risk", view.risk_reasons),
        ("Related", [f"{rule.relation} {rule.id} ({rule.status}): {rule.summary}" for rule in view.related]),
        ("Also in", [f"{', '.join(view.also_in)}: it may belong hub-wide"] if view.also_in else []),
        ("Evidence", evidence + ([f"and {more:,} more"] if more > 0 else [])),
        ("Reason", [view.reason] if view.reason else []),
    ]
    return [(label, lines) for label, lines in labelled if lines]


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
    """A new note and its sidecar repeat the facts above at length, so only the rule is left of them."""

    def folded(match: re.Match[str]) -> str:
        return "\n".join([match[1], *re.findall(r"(?m)^\+key_insight: .*", match[0])[:1], ""])

    return re.sub(r"(?m)^--- /dev/null\n(\+\+\+ b/.*/L-\w+\.(?:md|entities\.yaml))\n@@.*\n(?:\+.*\n)*", folded, diff)


def _state(view: ProposalView) -> str:
    return f"{view.status}, blocked" if view.blocked else view.status


def _headline(view: ProposalView) -> str:
    action = "" if view.action == "add" else f"[{view.action}] "
    return action + view.summary + (f" ({counted(view.evidence_count, 'capture')})" if view.evidence_count > 1 else "")


def _scope_line(scope: Scope, reach: Reach | None, suffix: str = "") -> list[str]:
    flags = [f'--{kind[:-1]} "{value}"' for kind, values in vars(scope).items() for value in values]
    return [" ".join(flags) + (f" ({reach})" if reach else "") + suffix] if flags else []
