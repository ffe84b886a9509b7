"""Find the lessons in your agents' transcripts, from where it last stopped.

With a language model (--with, or the setting modelOverrides.findLessons), it captures the rules that the model finds
in linked projects or in the files that you name. Without one it captures only explicit standing rules, in your own
words, and ranks other turns as candidates. On a terminal you pick from those.

Examples:
  chain scan --with claude --since 30d
  chain scan --dry-run --linked
  chain scan --pick T-4f8a1c --as "Use pnpm, never npm"
"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import dataclass, field

from hub.cli.display import say_table
from hub.cli.output import interactive, say, say_json, warn
from hub.cli.scanning import read_transcripts, say_what_a_model_adds, verify_agents_quotes
from hub.clients.registry import EXAMPLE, titles
from hub.errors import Invalid
from hub.home.clock import time_ago
from hub.home.paths import Home
from hub.home.text import counted, shorten
from hub.llm.models import Model, ModelFailed, configured_model, describe, named_model
from hub.pipeline.intake.picking import capture_findings, dismiss_findings, pick_findings, rules_to_capture, worded
from hub.pipeline.intake.scan import Scan, Selection, waiting_in
from hub.transcripts.ledger import Finding, open_ledger

_ROW_FIELDS = ("id", "kind", "text", "reason", "client", "session_id", "project", "at", "summary", "excerpt")


@dataclass
class _Decided:
    picked: list[Finding] = field(default_factory=list)
    dismissed: list[Finding] = field(default_factory=list)
    listed: list[Finding] = field(default_factory=list)


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="a transcript or a folder (default: all sessions)")
    add("--linked", action="store_true", help="only sessions in linked projects")
    add("--since", type=_since, metavar="AGE", help="only turns since then: 12h, 30d, 2w or a date")
    add(
        "--with", dest="model", metavar="MODEL", help=f"the model that reads: a client such as {EXAMPLE}, or an address"
    )
    add("--max-calls", type=_positive, metavar="N", help="ask the model at most so often, about the newest turns")
    add("--again", action="store_true", help="also send the turns that a model has read before")
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--dry-run", action="store_true", help="list what waits; write nothing and ask no model")
    how.add_argument("--pick", nargs="+", action="extend", metavar="ID", help="capture just these findings")
    how.add_argument("--dismiss", nargs="+", action="extend", metavar="ID", help="never offer these again")
    add("--as", dest="rule", metavar="RULE", help="with one --pick: the rule to make of it")


def run(home: Home, args: Namespace) -> None:
    model = _checked_model(home, args)
    selection = Selection(home, args.files, linked_only=args.linked, since=args.since)
    found = read_transcripts(selection, dry_run=args.dry_run, is_final=model is None)
    if args.dry_run or args.pick or args.dismiss:
        if model and args.dry_run:
            _say_what_would_be_sent(selection, model, args)
        _finish(home, found, _follow_flags(home, found, args), None, args)
        return
    by_model = None
    if model:
        by_model = _ask_model(selection, model, args)
        with open_ledger(home, keep=False) as ledger:
            found.findings = waiting_in(selection, ledger)
    decided = _decide(selection, found, args, has_model=model is not None, may_pick=by_model is None)
    _finish(home, found, decided, by_model, args)
    if model is None and not args.json:
        say_what_a_model_adds(home, found)


def _since(text: str) -> str:
    moment = time_ago(text)
    if moment is None:
        raise ArgumentTypeError(f"{text!r} is not an age such as 12h, 30d or 2w, nor a date such as 2026-03-02")
    return moment


def _positive(text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1")
    return int(text)


def _checked_model(home: Home, args: Namespace) -> Model | None:
    """Return the model that is to read, if any. Refuse flags that do not go together before anything is read."""
    if args.rule is not None and len(args.pick or ()) != 1:
        raise Invalid("rule_without_pick", "--as words one finding.", "Give it with --pick and one id.")
    if args.model is not None:
        model = named_model(home, "findLessons", args.model)
        describe(model)  # refuses a name that leads nowhere
        return model
    configured = configured_model(home, "findLessons")
    if configured is None and (args.again or args.max_calls):
        raise Invalid("no_model", "--again and --max-calls are for a language model.", "Name one with --with.")
    return configured


def _say_what_would_be_sent(selection: Selection, model: Model, args: Namespace) -> None:
    from hub.cli.extraction import gather

    unread = gather(selection, most_calls=args.max_calls, again=args.again, dry_run=True)
    if unread.turns:
        warn(f"Without --dry-run:\n{unread.account(model.name)}")


def _ask_model(selection: Selection, model: Model, args: Namespace) -> list[Finding] | None:
    """Return the model's findings, which are captured already, or None if it was not asked."""
    from hub.cli.extraction import gather, has_consent, read_with, say_extracted

    unread = gather(selection, most_calls=args.max_calls, again=args.again)
    if not unread.turns:
        if not (selection.is_named or args.json):
            say(f"{model.name} has nothing new to read in linked projects. `chain memory init` links another.")
        return None
    try:
        if not has_consent(selection.home, model, unread, may_ask=not args.json):
            say("Nothing was sent.")
            return None
    except ModelFailed as failure:
        warn(f"No turn was sent. {failure}")
        return None
    result = read_with(selection.home, model, unread)
    if not args.json:
        _list(result.findings)
        say_extracted(model, result)
    return result.findings


def _follow_flags(home: Home, found: Scan, args: Namespace) -> _Decided:
    """Decide as --dry-run, --dismiss or --pick says."""
    if args.dry_run:
        return _Decided(listed=found.findings)
    named = pick_findings(home, found.findings, args.dismiss or args.pick)
    if args.dismiss:
        return _Decided(dismissed=named, listed=named)
    if args.rule is not None:
        named = [worded(finding, args.rule) for finding in named]
    return _Decided(picked=named, listed=named)


def _decide(selection: Selection, found: Scan, args: Namespace, *, has_model: bool, may_pick: bool) -> _Decided:
    """Let the user pick on a terminal. Anywhere else, take only the standing rules."""
    if found.findings and may_pick and interactive() and not args.json:
        from hub.cli.scan_picker import pick

        picked, dismissed = pick(found.findings)
        return _Decided(picked, dismissed)
    rules = rules_to_capture(selection, found.findings, has_model=has_model)
    shown = found.new | {finding.id for finding in rules}
    listed = [finding for finding in found.findings if finding.id in shown]
    if not args.json:  # candidates run to hundreds
        listed = [finding for finding in listed if finding.kind != "candidate"]
    return _Decided(picked=rules, listed=listed)


def _finish(home: Home, found: Scan, decided: _Decided, by_model: list[Finding] | None, args: Namespace) -> None:
    """Capture and dismiss what was decided, and report it."""
    captured = {capture["id"] for capture in capture_findings(home, decided.picked)}
    dismiss_findings(home, decided.dismissed)
    if not args.dry_run:
        verify_agents_quotes(home, found)
    if args.json:
        _say_as_json(decided.listed, captured, by_model or [])
        return
    _say_decided(decided, captured)
    _say_what_is_left(found, decided, by_model, dry_run=args.dry_run)
    if captured or by_model:
        say("Next: chain review")


def _say_as_json(listed: list[Finding], captured: set[str], by_model: list[Finding]) -> None:
    captured = captured | {finding.capture_id for finding in by_model}
    rows = []
    for finding in by_model + listed:
        row = {name: getattr(finding, name) for name in _ROW_FIELDS}
        row["capture_id"] = finding.capture_id if finding.capture_id in captured else None
        rows.append(row)
    say_json(rows)


def _say_decided(decided: _Decided, captured: set[str]) -> None:
    _list(decided.listed)
    if captured:
        turns = {finding.turn or finding.id for finding in decided.picked if finding.capture_id in captured}
        rules = f"{counted(len(captured), 'rule')} from " if len(captured) > len(turns) else ""
        say(f"✓ Captured {rules}{counted(len(turns), 'turn')}.")
    if decided.dismissed:
        say(f"✓ Dismissed {counted(len(decided.dismissed), 'turn')}.")


def _say_what_is_left(found: Scan, decided: _Decided, by_model: list[Finding] | None, *, dry_run: bool) -> None:
    left = len(found.findings) - len(decided.picked) - len(decided.dismissed)
    if left:
        state = "found, and nothing written" if dry_run else "left waiting"
        say(f"{counted(left, 'turn')} {state}. Pick with `chain scan` on a terminal, or `chain scan --pick ID`.")
        if {row.id for row in found.findings if row.history} - {row.id for row in decided.picked + decided.dismissed}:
            say("Someone else may have written SpecStory's histories. If they are yours: chain scan .specstory/history")
    elif not found.transcripts and not found.findings:
        say(f"Found no transcript of {titles('or')}. To read one elsewhere: chain scan FILE")
    elif not found.findings and by_model is None:
        say(f"Nothing new in {counted(found.transcripts, 'transcript')}.")


def _list(findings: list[Finding]) -> None:
    if findings:
        rows = [(row.id, row.kind, row.client, row.project or "hub-wide", _gist(row)) for row in findings]
        say_table(("ID", "KIND", "CLIENT", "PROJECT", "TEXT"), rows)
        say()


def _gist(finding: Finding) -> str:
    if finding.kind == "suspicious":
        return f"{finding.reason}: “{shorten(finding.text, 200)}”"
    return shorten(finding.summary, 200)
