"""Find your corrections, and claims of success that the record belies, in agents' transcripts.

It reads the sessions of Claude Code, Codex, Gemini CLI and Pi from where it last stopped. On a terminal you pick what
to capture. Anywhere else it captures the corrections and leaves the suspicious turns waiting.

Examples:
  chain scan
  chain scan --dry-run --linked
  chain scan session.jsonl --pick T-4f8a1c
"""

from argparse import ArgumentParser, Namespace

from hub.cli.display import say_table
from hub.cli.output import interactive, say, say_json, warn
from hub.cli.progress import progress_bar
from hub.home.paths import Home
from hub.home.text import counted, shorten
from hub.knowledge.embedding import model_folder
from hub.pipeline.intake.scan import Scan, capture_findings, dismiss_findings, pick_findings, scan
from hub.transcripts.ledger import Finding

_ROW_FIELDS = ("id", "kind", "text", "reason", "client", "session_id", "project", "at", "summary", "excerpt")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="a transcript or a folder (default: all sessions)")
    parser.add_argument("--linked", action="store_true", help="only sessions in linked projects")
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--dry-run", action="store_true", help="list what waits, and write nothing")
    how.add_argument("--pick", nargs="+", action="extend", metavar="ID", help="capture just these findings")
    how.add_argument("--dismiss", nargs="+", action="extend", metavar="ID", help="never offer these again")


def run(home: Home, args: Namespace) -> None:
    with progress_bar("Reading transcripts") as progress:
        found = scan(home, args.files, linked_only=args.linked, dry_run=args.dry_run, progress=progress)
    for warning in found.warnings:
        warn(warning)
    if found.new and not model_folder(home):
        warn("Judged by words alone; `chain model pull` fetches the embedding model.")
    picked, dismissed, listed = _decide(home, found, args)
    captured = {capture["id"] for capture in capture_findings(home, picked)}
    dismiss_findings(home, dismissed)
    if args.json:
        say_json([_row(finding, captured) for finding in listed])
    else:
        _report(found, listed, len(captured), len(dismissed), dry_run=args.dry_run)


def _decide(home: Home, found: Scan, args: Namespace) -> tuple[list[Finding], list[Finding], list[Finding]]:
    """What to capture, what to dismiss and what to list."""
    if args.dry_run or not (found.findings or args.pick or args.dismiss):
        return [], [], found.findings
    if args.pick or args.dismiss:
        named = pick_findings(home, found.findings, args.pick or args.dismiss)
        return (named, [], named) if args.pick else ([], named, named)
    if interactive() and not args.json:
        from hub.cli.scan_picker import pick

        return (*pick(found.findings), [])
    listed = [finding for finding in found.findings if finding.kind == "correction" or finding.id in found.new]
    return [finding for finding in listed if finding.kind == "correction"], [], listed


def _row(finding: Finding, captured: set[str]) -> dict[str, object]:
    capture_id = finding.capture_id if finding.capture_id in captured else None
    return {name: getattr(finding, name) for name in _ROW_FIELDS} | {"capture_id": capture_id}


def _report(found: Scan, listed: list[Finding], captured: int, dismissed: int, *, dry_run: bool) -> None:
    if listed:
        rows = [(row.id, row.kind, row.client, row.project or "hub-wide", _gist(row)) for row in listed]
        say_table(("ID", "KIND", "CLIENT", "PROJECT", "TEXT"), rows)
        say()
    if captured:
        say(f"✓ Captured {counted(captured, 'turn')}. Next: chain review")
    if dismissed:
        say(f"✓ Dismissed {counted(dismissed, 'turn')}.")
    if left := len(found.findings) - captured - dismissed:
        state = "found, and nothing written" if dry_run else "left waiting"
        say(f"{counted(left, 'turn')} {state}. Pick with `chain scan` on a terminal, or `chain scan --pick ID`.")
    elif not found.transcripts and not found.findings:
        say("Found no transcript of Claude Code, Codex, Gemini CLI or Pi. To read one elsewhere: chain scan FILE")
    elif not found.findings:
        say(f"Nothing new in {counted(found.transcripts, 'transcript')}.")


def _gist(finding: Finding) -> str:
    text = shorten(finding.text, 200)
    return text if finding.kind == "correction" else f"{finding.reason}: “{text}”"
