"""How proposals, and what was done with them, look in the terminal."""

import re
import shlex
from argparse import Namespace
from collections.abc import Iterable, Sequence
from dataclasses import asdict

from hub.checks.levels import LEVELS, stops
from hub.cli.checks import check_lines
from hub.cli.display import say_diff, say_table, say_wrapped
from hub.cli.output import say, say_json, warn
from hub.home.destinations import HUB, MEMORY
from hub.home.paths import with_tilde
from hub.home.projects import locate
from hub.home.text import counted, one_line, shorten
from hub.matching.scope import Scope
from hub.matching.scope_kinds import SCOPE_KINDS
from hub.pipeline.assess.relations import Related
from hub.pipeline.proposals.actions import ADD
from hub.pipeline.proposals.lifecycle import OPEN, SPLIT, word_for
from hub.pipeline.review.check_words import no_check_reason, offered_check, own_check
from hub.pipeline.review.options import ADOPT, MERGE, REPLACE, Option
from hub.pipeline.review.showing import Quote, adoption_offered, is_on_card, own_words_label, quotes
from hub.pipeline.review.views import ProposalView, get_proposal
from hub.pipeline.write.apply import Outcome
from hub.store.database import Store

_MOST_EVIDENCE = 10
_FILE_START = re.compile(r"(?m)^(?=--- (?:a/|/dev/null).*\n\+\+\+ )")
_NEW_NOTE = re.compile(r"(?m)^--- /dev/null\n(\+\+\+ b/.*/L-\w+\.(?:md|entities\.yaml))\n@@.*\n(?:\+.*\n)*")


def say_proposals(views: Sequence[ProposalView]) -> None:
    rows = ((view.id, _state(view), view.risk_level, view.project or "hub-wide", _headline(view)) for view in views)
    say_table(("Id", "Status", "Risk", "Project", "Rule"), rows)


def say_proposal(
    view: ProposalView, *, diff: bool = True, whole: bool = False, hints: bool = True, with_check: bool = False
) -> None:
    """Print a proposal.

    `whole` leaves nothing out, `hints` adds the commands that a review has keys for, and `with_check` shows the diff
    of approving it with its suggested check.
    """
    mark = " · unverified" if view.unverified else ""
    status = word_for(view.status)
    say(f"{view.id}  {status} · {view.action} · {view.risk_level} risk · {view.project or 'hub-wide'}{mark}")
    say()
    say_wrapped("  ", view.summary)
    say()
    _say_on_file(view, hints=hints)
    _say_origin(view)
    _say_delivery(view, hints=hints)
    say_checks(view, hints=hints and not with_check)
    _say_grounds(view, whole=whole, hints=hints)
    preview = view.diff_with_check if with_check and view.diff_with_check else view.diff_preview
    if diff and preview:
        say("\nKeeping both writes:" if view.needs_choice else "")
        say_diff(preview if whole else _without_new_notes(preview))
    for option in view.options if diff else ():
        if option.rule and is_on_card(view, option):
            say_option(view, option, whole=whole, as_command=hints)
        elif option.with_check and not (option.rule or hints):
            _say_difference(option, preview)


def say_option(view: ProposalView, option: Option, *, whole: bool = False, as_command: bool = False) -> None:
    """Print what an option writes, under its key or its command."""
    about = f" ({option.rule})" if option.rule else ""
    name = f"`{_command_for(view, option)}`" if as_command else f"[{option.key}] {option.label}{about}"
    if not option.diff:
        say(f"\n{name} moves its evidence there, and writes no file.")
        return
    say(f"\n{name} writes:")
    say_diff(option.diff if whole else _without_new_notes(option.diff))


def _say_difference(option: Option, shown: str) -> None:
    """Print the files that an option writes otherwise than in the diff above."""
    same = _FILE_START.split(shown)
    say(f"\n[{option.key}] {option.label} differs in this:")
    say_diff(_without_new_notes("".join(file for file in _FILE_START.split(option.diff) if file not in same)))


def _command_for(view: ProposalView, option: Option) -> str:
    rule = shlex.quote(option.rule or "")
    if option.kind == MERGE:
        return f"chain merge {view.id} {rule}"
    flag = {ADOPT: "--adopt", REPLACE: "--update"}[option.kind]
    check = " --with-check" if option.with_check else ""
    return f"chain approve {view.id} {flag} {rule}{check}"


def _say_fact(label: str, *lines: str | None) -> None:
    """Print the lines that are not empty, with the label beside the first."""
    for line in filter(None, lines):
        say_wrapped(f"  {label:<14}", line)
        label = ""


def _say_on_file(view: ProposalView, *, hints: bool) -> None:
    """Print the hand-written rule that the proposal adopts, or could adopt in place of a second copy."""
    if view.adopts:
        private = "That file is private, so the rule stays in your own memory." if view.adopts.private else None
        _say_fact("On file", view.adopts.headline, private)
    for rule in view.related:
        if rule.line and rule.relation == "same":
            _say_fact("On file", f"Your file already says this: {rule.file} line {rule.line}", f"“{rule.summary}”")
    if hints and (offer := adoption_offered(view)):
        purpose = "To give that rule the check" if offer.with_check else "To keep just that rule"
        _say_fact("", f"{purpose}: {_command_for(view, offer)}")


def _say_origin(view: ProposalView) -> None:
    """Print where the rule goes and where it comes from."""
    checkout = f" in {with_tilde(view.checkout)}" if view.checkout else ""
    if view.destination in (HUB.name, MEMORY.name) and not view.hand_written:
        checkout = " in Chain's home"  # a bare relative path would be taken for one in the repository
    if view.hand_written:
        _say_fact("Changes", f"{view.target_path}{checkout}")
    else:
        _say_fact("Goes to", f"{view.destination}: {view.target_path}{checkout}")
    _say_fact("Blocked", view.blocked)
    _say_fact("Warning", *view.warnings)
    _say_fact("Replaces", view.replaces)
    if view.own_words != view.summary:
        _say_fact(own_words_label(view), view.own_words)
    _say_fact("Source", view.provenance)
    if view.origin.startswith(("audit", "follow")) or view.drafting:
        _say_fact("Why", view.rationale)
    if fallback := view.drafting.get("fallback"):
        _say_fact("Model", f"not used: {fallback}")


def _say_delivery(view: ProposalView, *, hints: bool) -> None:
    """Print when agents get the rule."""
    if view.applies_to:
        line = " ".join(f'{flag} "{pattern}"' for flag, pattern in scope_flags(view.applies_to))
        if view.reach:
            line += f" ({view.reach})"
        if stops(view.enforce) and not view.check:
            line += f"; {view.enforce}: {LEVELS[view.enforce].label.lower()}"
        _say_fact("Applies to", line)
    if suggestion := _suggestion(view):
        hint = f"To accept: chain edit {view.id} --accept-reach" if hints else None
        _say_fact("Suggested", suggestion, hint)
    _say_fact("Tags", ", ".join(view.tags))


def say_checks(view: ProposalView, *, hints: bool = True) -> None:
    _say_fact("Check", *check_lines(own_check(view)))
    if offered := offered_check(view):
        title = "Suggested instead:" if view.check else "Suggested:"
        first, *rest = check_lines(offered)
        hint = f"To accept: chain approve {view.id} --with-check" if hints else None
        _say_fact("Check", f"{title} {first}", *rest, hint)
    _say_fact("No check", no_check_reason(view))


def _say_grounds(view: ProposalView, *, whole: bool, hints: bool) -> None:
    """Print what speaks for and against the rule."""
    risks = [reason for reason in view.risk_reasons if reason != view.provenance]
    _say_fact("Risk", *risks)
    others = [rule for rule in view.related if (rule.kind, rule.relation) != ("bullet", "same")]
    related = [f"{rule.relation} {rule.id} ({_standing(rule)}): {rule.summary}" for rule in others]
    _say_fact("Related", *related)
    if view.also_in:
        _say_fact("Also in", f"{', '.join(view.also_in)}: it may belong hub-wide")
    _say_fact("Evidence", *_evidence(view, whole=whole))
    _say_fact("Grouped", *_grouping(view, hints=hints))
    _say_fact("Reason", view.reason)


def _standing(rule: Related) -> str:
    if rule.kind == "bullet":
        return "written by hand"
    return f"adopted from {rule.file} line {rule.line}" if rule.line else word_for(rule.status)


def _suggestion(view: ProposalView) -> str | None:
    if view.suggests_everywhere:
        return f"Use it in every project, not only in {view.project}."
    if not view.suggested_scope:
        return None
    reach = f" ({view.suggested_reach})" if view.suggested_reach else ""
    return f"Deliver it only {_scope_in_words(view.suggested_scope)}{reach}."


def _scope_in_words(scope: Scope) -> str:
    parts = []
    for kind in SCOPE_KINDS:
        patterns = ", ".join(f"`{pattern}`" for pattern in getattr(scope, kind.name))
        if patterns:
            parts.append(f"{kind.preposition} {patterns}")
    return " or ".join(parts)


def _evidence(view: ProposalView, *, whole: bool) -> list[str]:
    shown = quotes(view) if whole else quotes(view)[:_MOST_EVIDENCE]
    lines = []
    for quote in shown:
        lines.append(evidence_line(quote, whole=whole))
        if whole:
            lines += _background(view, quote)
    more = view.evidence_count - len(shown)
    if more > 0:
        lines.append(f"and {more:,} more")
    return lines


def evidence_line(quote: Quote, *, whole: bool = False) -> str:
    capture = quote.capture
    day = capture.get("ts", "")[:10]
    origin = " ".join(filter(None, (capture["id"], capture["event"], day, capture.get("client"))))
    words = one_line(quote.words)
    if not whole:
        words = shorten(words, 200)
    if quote.is_quoted:
        words = f"“{words}”"
    if quote.unverified:
        words += " (unverified)"
    return f"{origin}: {words}"


def _background(view: ProposalView, quote: Quote) -> list[str]:
    """Return the rule that a quote was taken for, if that is another wording, and the exchange around it."""
    lines = []
    summary = one_line(quote.capture["summary"])
    if quote.is_quoted and summary != view.summary:
        lines.append(f"  as a rule: {summary}")
    return lines + [f"  │ {line}" for line in quote.capture.get("excerpt", "").splitlines()]


def _grouping(view: ProposalView, *, hints: bool) -> list[str]:
    if not view.grouped:
        return []
    words = f"{counted(view.grouped, 'capture')} in other words, taken for the same lesson."
    if hints and view.status in SPLIT.sources:
        return [words, f"To take apart: chain split {view.id} [CAPTURE]"]
    return [words]


def report(store: Store, proposal_id: str, args: Namespace, done: str) -> None:
    """Print the result of a command that changed one proposal."""
    if args.json:
        say_json(asdict(get_proposal(store, proposal_id, place=locate(store.home))))
    else:
        say(f"✓ {done}")


def say_outcomes(outcomes: Iterable[Outcome], *, failures_only: bool = False) -> None:
    for outcome in outcomes:
        if not outcome.ok:
            warn(f"✗ {outcome.id}: {outcome.error}")
        elif not failures_only:
            made = f" ({outcome.learning_id})" if outcome.learning_id else ""
            say(f"✓ Applied {outcome.id} to {outcome.target_path}{made}.")


def _without_new_notes(diff: str) -> str:
    """Cut a new note and its sidecar down to the rule, its file, scope and check. The rest repeats the facts above."""

    def folded(match: re.Match[str]) -> str:
        rule = re.findall(r"(?m)^\+key_insight: .*", match[0])[:1]
        rule += re.findall(r"(?m)^\+adopted_from: .*", match[0])[:1]
        scope = re.findall(r"(?m)^\+applies_to:.*(?:\n\+  .*)*", match[0])[:1]
        check = re.findall(r"(?m)^\+check:.*(?:\n\+[ -] .*)*", match[0])[:1]
        level = re.findall(r"(?m)^\+enforce: .*", match[0])[:1] if check else []
        return "\n".join([match[1], *rule, *scope, *level, *check, ""])

    return _NEW_NOTE.sub(folded, diff)


def _state(view: ProposalView) -> str:
    marks = [word_for(view.status)]
    if view.blocked:
        marks.append("blocked")
    if view.unverified:
        marks.append("unverified")
    return ", ".join(marks)


def _headline(view: ProposalView) -> str:
    headline = view.summary
    if view.action != ADD:
        headline = f"[{view.action}] {headline}"
    elif view.adopts and view.status in OPEN:
        headline = f"{view.adopts.headline} “{shorten(headline, 160)}”"
    if view.evidence_count > 1:
        headline += f" ({counted(view.evidence_count, 'capture')})"
    return headline


def scope_flags(scope: Scope) -> list[tuple[str, str]]:
    """Return each pattern with the flag of `chain edit` that sets it."""
    flags = []
    for kind in SCOPE_KINDS:
        for pattern in getattr(scope, kind.name):
            flags.append((f"--{kind.singular}", pattern))
    return flags
