"""Write this repository's path-scoped rules as a client's own rule files, for those who work without Chain.

From then on, apply and undo keep the files current. It never touches a file that it did not write or that was
edited by hand. It needs no home: the notes in the repository are enough.

Examples:
  chain export cursor
  chain export copilot --dry-run
  chain export claude --check
  chain export cursor --remove
"""

from argparse import ArgumentParser, Namespace

from hub.cli.output import say, say_json, warn
from hub.clients.rule_formats import EXPORTED, FORMATS
from hub.home.paths import Home
from hub.home.projects import locate
from hub.home.text import counted
from hub.pipeline.write.export_run import Exported, export


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("client", type=str.lower, choices=EXPORTED)
    parser.add_argument("--dry-run", action="store_true", help="show the diff, and write nothing")
    parser.add_argument("--check", action="store_true", help="write nothing, and exit 1 if the files are out of date")
    parser.add_argument("--remove", action="store_true", help="remove the files, and stop keeping them")


def run(home: Home, args: Namespace) -> int:
    result = export(home, locate(home), args.client, dry_run=args.dry_run or args.check, removing=args.remove)
    if args.json:
        say_json(_record(result, args))
    else:
        _report(result, args)
    for problem in result.problems:
        warn(f"chain: {problem.cause}\n{problem.remedy}")
    return int(bool(result.problems) or (args.check and not result.is_current))


def _record(result: Exported, args: Namespace) -> dict[str, object]:
    return {
        "client": args.client,
        "rules": result.rules,
        "was_current": result.is_current,
        "written": result.written,
        "removed": result.removed,
        "problems": [{"code": each.code, "error": each.cause, "remedy": each.remedy} for each in result.problems],
        "remarks": result.remarks,
        "diff": result.diff,
    }


def _report(result: Exported, args: Namespace) -> None:
    if args.check:
        _report_check(result, args)
        return
    if args.dry_run:
        say(result.diff or "Nothing would change.")
    else:
        for file in result.written:
            say(f"Wrote {file}")
        for file in result.removed:
            say(f"Removed {file}")
        say(_outcome(result, args))
    for remark in result.remarks:
        say(f"Note: {remark}")


def _report_check(result: Exported, args: Namespace) -> None:
    folder = FORMATS[args.client].folder
    if result.is_current:
        say(f"{folder} is current: {counted(result.rules, 'rule')}.")
        return
    for file in result.written:
        say(f"To write: {file}")
    for file in result.removed:
        say(f"To remove: {file}")
    command = f"chain export {args.client}{' --remove' if args.remove else ''}"
    say(f"{folder} is out of date. Run `{command}` and commit the result.")


def _outcome(result: Exported, args: Namespace) -> str:
    form = FORMATS[args.client]
    if args.remove:
        return f"Chain keeps no export for {form.title} here."
    if result.problems:
        return f"{form.folder} is current but for {counted(len(result.problems), 'file')}."
    if not result.rules:
        cause = "There is no rule to export: only the repository's rules that apply to certain paths are exported."
        return (
            f"{cause}\n`chain edit ID --path GLOB` gives a rule its paths, and Chain then writes it to {form.folder}."
        )
    state = f"{form.folder} has {counted(result.rules, 'rule')} for {form.title}, which apply and undo keep current."
    return f"{state} Commit these changes." if result.diff else state
