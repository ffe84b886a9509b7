"""Diagnose the set-up, and say how to mend what is wrong.

Examples:
  chain doctor
  chain doctor --fix      also replace a damaged database
  chain doctor --accept   the rules that it names lapsed or changed on purpose
"""

from argparse import ArgumentParser, Namespace

from hub.cli.diagnoses import report_diagnoses
from hub.cli.output import warn
from hub.doctor.report import accept, diagnose, repair
from hub.home.paths import Home


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--fix", action="store_true", help="set a damaged database aside, and make its proposals again")
    parser.add_argument("--accept", nargs="*", metavar="ID", help="accept what became of these rules, or of all")


def run(home: Home, args: Namespace) -> int:
    if args.fix:
        repair(home, warn)
    if args.accept is not None:
        accept(home, args.accept, warn)
    return report_diagnoses(diagnose(home), args, "All is well.")
