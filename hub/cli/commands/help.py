"""Show the everyday commands, all of them, or how to use one.

Examples:
  chain help --all
  chain help approve
  chain help memory init
"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from hub.cli.catalogue import COMMANDS, EVERY_DAY, GROUPS, command_parser
from hub.cli.output import say, say_json
from hub.cli.overview import everyday_help, unknown_command, whole_help
from hub.home.paths import Home


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("command", nargs="?", type=_command, choices=COMMANDS, metavar="COMMAND", help="the command to explain")
    add("action", nargs="?", metavar="ACTION", help="one of its own actions")
    add("--all", action="store_true", help="list every command")


def run(home: Home, args: Namespace) -> None:
    if args.command:
        action = [args.action] if args.action else []
        command_parser(args.command).parse_args([*action, "--help"])
    elif args.json:
        titles = GROUPS if args.all else [EVERY_DAY]
        say_json([row for title in titles for row in _rows(title)])
    else:
        say(whole_help() if args.all else everyday_help())


def _command(name: str) -> str:
    if name not in COMMANDS:
        raise ArgumentTypeError(unknown_command(name))
    return name


def _rows(title: str) -> list[dict[str, str]]:
    return [{"command": name, "group": title, "purpose": purpose} for name, purpose in GROUPS[title].items()]
