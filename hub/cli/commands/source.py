"""Read another tool's knowledge base: a reflect KB, an Orbit `learnings` folder or any folder of Markdown notes.

Chain never writes there. Its notes can be searched and browsed; agents are given them only with --push.
Adding a folder again changes the options that you give, and keeps the others.

Examples:
  chain source add docs/solutions
  chain source add .orbit/learnings --name orbit --project shop --push
  chain source list
  chain source remove orbit
"""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any

from hub.cli.knowledge import index_here, publish_changes
from hub.cli.output import say, say_json, warn
from hub.home.paths import Home, with_tilde
from hub.home.text import counted
from hub.knowledge.sources import NO_PROJECT, Source, add_source, list_sources, remove_source

_KIND_NAMES = {"reflect": "a reflect KB", "orbit": "Orbit learnings", "markdown": "Markdown notes"}


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    add = actions.add_parser("add", help="add a folder, or change how it is read", description=__doc__)
    add.add_argument("path", metavar="PATH")
    add.add_argument("--name", help="what to call it (default: from its folder)")
    project = add.add_mutually_exclusive_group()
    project.add_argument("--project", metavar="NAME", help="the project that its notes belong to")
    project.add_argument("--no-project", dest="project", action="store_const", const=NO_PROJECT, help="take that away")
    add.add_argument(
        "--push", action=BooleanOptionalAction, help="deliver its notes to agents: in that project, else in all"
    )
    actions.add_parser("list", help="list the sources")
    actions.add_parser("remove", help="stop reading one; its files stay").add_argument("name")


def run(home: Home, args: Namespace) -> None:
    actions = {"add": _add, "list": _list, "remove": _remove}
    actions[args.action](home, args)


def _add(home: Home, args: Namespace) -> None:
    added = add_source(home, args.path, name=args.name, project=args.project, push=args.push)
    source = added.source
    (row,) = _rows(home, [source])
    publish_changes(home, vectors=source.push)
    if source.push and source.project and not source.project_id:
        warn(f"Warning: {source.project} is not linked. Agents get these notes once you run `chain memory init` in it.")
    if not row["notes"]:
        warn(f"Warning: there are no notes in {with_tilde(source.path)} yet.")
    if args.json:
        say_json(row)
        return
    contents = f"{counted(row['notes'], 'note')}, read as {_KIND_NAMES[source.kind]}"
    say(f"✓ {added.headline}.\n  It has {contents}." if added.before else f"✓ {added.headline}: {contents}.")
    when = source.reach if source.push else "only with --push"
    say(f"  Agents are given them {when}.")


def _list(home: Home, args: Namespace) -> None:
    sources = list_sources(home)
    rows = _rows(home, sources)
    if args.json:
        say_json(rows)
    elif rows:
        from hub.cli.display import say_table

        cells = []
        for source, row in zip(sources, rows, strict=True):
            pushed = source.reach if source.push else "no"
            cells.append((source.name, source.kind, row["notes"], pushed, with_tilde(source.path)))
        say_table(("Name", "Kind", "Notes", "Pushed", "Folder"), cells)
    else:
        say("There are no sources. `chain source add PATH` reads a knowledge base that you already have.")


def _remove(home: Home, args: Namespace) -> None:
    source = remove_source(home, args.name)
    publish_changes(home)
    if args.json:
        say_json(vars(source))
    else:
        say(f"✓ Removed {source.name}. Its files in {with_tilde(source.path)} are as they were.")


def _rows(home: Home, sources: list[Source]) -> list[dict[str, Any]]:
    with index_here(home) as index:
        sizes = index.sizes()
    return [vars(source) | {"notes": sizes.get(source.name, 0)} for source in sources]
