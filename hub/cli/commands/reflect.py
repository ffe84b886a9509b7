"""Distill the inbox into a draft, grouped by asset and project, and archive it.

Examples:
  chain reflect --dry-run     print the draft and write nothing
  chain reflect --improve     go on to generate proposals; this is the line for cron
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from hub.cli.output import held_back_line, say, say_json, warn
from hub.cli.progress import progress_bar
from hub.home.paths import Home, with_tilde
from hub.home.text import counted
from hub.inbox.batches import draft_file, quarantine_folder
from hub.inbox.lines import BadLine
from hub.inbox.reflect import preview_reflect, reflect

_EMPTY = "No new queued events (inbox empty)."


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="show the draft and write nothing")
    parser.add_argument("--improve", action="store_true", help="also generate proposals from every new draft")


def run(home: Home, args: Namespace) -> None:
    if args.dry_run:
        _preview(home, args)
        return
    generated = None
    if args.improve:
        from hub.home.projects import locate
        from hub.pipeline.intake.runs import process_inbox
        from hub.pipeline.proposals.activity import local_actor
        from hub.store.database import open_store

        with open_store(home) as store, progress_bar("Distilling") as progress:
            done = process_inbox(store, actor=local_actor(), place=locate(home), progress=progress)
        name, distilled, bad, generated = done.draft, done.distilled, done.set_aside, done.generated
    else:
        with progress_bar("Distilling") as progress:
            drained = reflect(home, progress)
        name, distilled, bad = drained.name, len(drained.distilled), drained.set_aside
    draft = draft_file(home, name) if name else None
    _report(bad, f"was set aside in {with_tilde(quarantine_folder(home))}")
    if args.json:
        say_json({"distilled": distilled, "draft": draft, "generated": generated or 0, "set_aside": _rows(bad)})
        return
    say(
        f"✓ Learnings distilled into a draft: {counted(distilled, 'capture')} in {with_tilde(draft)}"
        if draft
        else _EMPTY
    )
    if generated is not None:
        say(f"✓ Generated {generated} proposal(s).")  # Chain Hub's words, which scripts match on
        if done.held_back:
            say(f"  {held_back_line(done.held_back)}")
        if done.for_team:
            say(f"  Left {counted(done.for_team, 'capture')} to the team hub, where shared captures are reviewed.")
    if draft or generated:
        say("  Next: `chain review` in the terminal, or `chain hub` in the browser.")


def _preview(home: Home, args: Namespace) -> None:
    preview = preview_reflect(home)
    _report(preview.unreadable, "would be set aside")
    if args.json:
        say_json({"distilled": preview.count, "overview": preview.overview, "set_aside": _rows(preview.unreadable)})
    else:
        say(f"{preview.overview}\n[Dry Run] Nothing was written." if preview.count else _EMPTY)


def _report(bad: list[BadLine], fate: str) -> None:
    for line in bad[:20]:
        warn(f"Inbox line {line.line} {fate}. {line.cause}")
    if len(bad) > 20:
        warn(f"The same goes for {counted(len(bad) - 20, 'more line')}.")


def _rows(bad: list[BadLine]) -> list[dict[str, object]]:
    return [asdict(line) for line in bad]
