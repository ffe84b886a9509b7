"""Distill the inbox into a reflection, grouped by asset and project, and archive it.

Examples:
  chain reflect --dry-run     print the reflection and write nothing
  chain reflect --improve     go on to generate proposals, as from cron
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from hub.cli.output import held_back_line, say, say_json, warn
from hub.cli.progress import progress_bar
from hub.home import layout
from hub.home.paths import Home, with_tilde
from hub.home.text import counted
from hub.inbox.lines import BadLine
from hub.inbox.reflect import preview_reflect, reflect

_EMPTY = "No new queued events (inbox empty)."
_NEXT = "  Next: `chain review` in the terminal, or `chain hub` in the browser."


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="show the reflection and write nothing")
    parser.add_argument("--improve", action="store_true", help="also generate proposals from every new reflection")


def run(home: Home, args: Namespace) -> None:
    if args.dry_run:
        _preview(home, args)
    elif args.improve:
        _reflect_and_generate(home, args)
    else:
        with progress_bar("Distilling") as progress:
            drained = reflect(home, progress)
        _report(home, args, drained.name, len(drained.distilled), drained.set_aside)
        if drained.name and not args.json:
            say(_NEXT)


def _reflect_and_generate(home: Home, args: Namespace) -> None:
    from hub.home.projects import locate
    from hub.pipeline.intake.runs import process_inbox
    from hub.pipeline.proposals.activity import local_actor
    from hub.store.database import open_store

    with open_store(home) as store, progress_bar("Distilling") as progress:
        done = process_inbox(store, actor=local_actor(), place=locate(home), progress=progress)
    _report(home, args, done.draft, done.distilled, done.set_aside, done.generated)
    if args.json:
        return
    say(f"✓ Generated {done.generated} proposal(s).")  # Chain Hub's words, which scripts match on
    if done.held_back:
        say(f"  {held_back_line(done.held_back)}")
    if done.for_team:
        say(f"  Left {counted(done.for_team, 'capture')} to the team hub, where shared captures are reviewed.")
    if done.draft or done.generated:
        say(_NEXT)


def _report(
    home: Home, args: Namespace, name: str | None, distilled: int, bad: list[BadLine], generated: int = 0
) -> None:
    file = layout.REFLECTION.path(home, name) if name else None
    _warn_of(bad, f"was set aside in {with_tilde(layout.QUARANTINE.path(home))}")
    if args.json:
        say_json({"distilled": distilled, "draft": file, "generated": generated, "set_aside": _rows(bad)})
    elif file:  # in Chain Hub's words, which scripts match on
        say(f"✓ Learnings distilled into a draft: {counted(distilled, 'capture')} in {with_tilde(file)}")
    else:
        say(_EMPTY)


def _preview(home: Home, args: Namespace) -> None:
    preview = preview_reflect(home)
    _warn_of(preview.unreadable, "would be set aside")
    if args.json:
        say_json({"distilled": preview.count, "overview": preview.overview, "set_aside": _rows(preview.unreadable)})
    else:
        say(f"{preview.overview}\n[Dry Run] Nothing was written." if preview.count else _EMPTY)


def _warn_of(bad: list[BadLine], fate: str) -> None:
    for line in bad[:20]:
        warn(f"Inbox line {line.line} {fate}. {line.cause}")
    if len(bad) > 20:
        warn(f"The same goes for {counted(len(bad) - 20, 'more line')}.")


def _rows(bad: list[BadLine]) -> list[dict[str, object]]:
    return [asdict(line) for line in bad]
