"""Find active learnings, in every project and source, by their words and their meaning.

Examples:
  chain search why do the tests hang on CI
  chain search --bm25 -k 5 pre-commit
  chain search '"connection reset by peer"' --source orbit --json
  chain search -- --no-verify
"""

import os
import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from hub.cli.knowledge import check_project, index_here, known_source, late_bar
from hub.cli.output import say, say_json, warn
from hub.home.paths import Home
from hub.home.text import printable
from hub.knowledge.search import Hit, hit_rows, search
from hub.knowledge.snippets import Marked


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("query", nargs="+", metavar="QUERY", help="words or a sentence; nothing in it is an operator")
    parser.add_argument("--bm25", action="store_true", help="by words alone, which is quicker")
    parser.add_argument("-k", type=int, default=10, metavar="N", help="how many hits (default: 10)")
    parser.add_argument("--project", metavar="NAME", help="only this project's learnings")
    parser.add_argument("--source", metavar="NAME", help="only this source's; Chain's own is `chain`")
    parser.add_argument("--format", choices=("text", "json"), default="text", help="json is the same as --json")


def run(home: Home, args: Namespace) -> None:
    source = known_source(home, args.source)
    with index_here(home) as index:
        check_project(index, args.project)
        with late_bar("Embedding new notes") as progress:
            results = search(
                index,
                " ".join(args.query),
                k=args.k,
                mode="bm25" if args.bm25 else "hybrid",
                project=args.project,
                source=source,
                embed_at_most=None,
                progress=progress,
            )
        rows = hit_rows(index, results.hits)
        is_empty = not index.sizes()
    if results.notice:
        warn(results.notice)
    if args.json or args.format == "json":
        say_json(rows)
    elif rows:
        _show(results.hits, rows)
        if results.more and sys.stdout.isatty():
            say(f"These are the best {len(rows):,}. `-k N` shows more.")
    elif is_empty:
        say("There are no learnings yet. `chain note` records one, and `chain source add` reads those that you have.")
    else:
        say("Nothing found.")


def _show(hits: list[Hit], rows: list[dict[str, Any]]) -> None:
    """Print one line for each hit, for grep. On a terminal, add its snippet if that says more."""
    on_terminal = sys.stdout.isatty()
    colour = on_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    for hit, row in zip(hits, rows, strict=True):
        stale = " (stale)" if row["status"] == "stale" else ""
        print(f"{hit.score:6.2f}  {printable(row['ref'])}  {_painted(hit.title, colour)}{stale}")
        if on_terminal and hit.snippet and _plain(hit.snippet) != _plain(hit.title):
            print(f"        {_painted(hit.snippet, colour)}\n")


def _plain(text: Marked) -> str:
    return "".join(piece for piece, _ in text).replace("`", "")


def _painted(text: Marked, colour: bool) -> str:
    painted = ""
    for piece, is_match in text:
        shown = printable(piece)
        painted += f"\x1b[1;33m{shown}\x1b[0m" if is_match and colour else shown
    return painted
