"""List learnings, newest first: Chain's own and those of every source. Filters combine.

Examples:
  chain learnings
  chain learnings --status superseded
  chain learnings --project shop --confidence high --json
"""

from argparse import ArgumentParser, Namespace

from hub.cli.knowledge import check_project, index_here, known_source
from hub.cli.output import say, say_json
from hub.delivery.stale_marks import mark_stale
from hub.home.paths import Home
from hub.knowledge.browse import FACETS, STATUSES, UNRATED, browse


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--status", type=str.lower, choices=STATUSES, help="default: active, which includes stale")
    parser.add_argument("--project", metavar="NAME")
    parser.add_argument("--source", metavar="NAME", help="Chain's own is `chain`")
    parser.add_argument("--scope", metavar="WORD", help="such as universal or project")
    parser.add_argument("--category", metavar="WORD")
    parser.add_argument("--confidence", type=str.lower, choices=("high", "medium", "low", UNRATED))


def run(home: Home, args: Namespace) -> None:
    filters = {name: getattr(args, name) for name in (*FACETS, "status")}
    filters["source"] = known_source(home, args.source)
    with index_here(home) as index:
        check_project(index, args.project)
        mark_stale(index)
        found = browse(index, filters, limit=None)
        rows = index.rows(found.learnings)
        is_empty = not index.sizes()
    if args.json:
        say_json(rows)
    elif rows:
        from hub.cli.display import say_table

        cells = ((row["ref"], row["status"], row["source"], row["project"], row["title"]) for row in rows)
        say_table(("Id", "Status", "Source", "Project", "Title"), cells)
    elif is_empty:
        say("There are no learnings yet. `chain note` records one, and `chain source add` reads those that you have.")
    else:
        say("No learning fits. `chain learnings --status all` lists every one.")
