"""Check the set-up, and say how to mend what is wrong.

Examples:
  chain doctor
  chain doctor --fix      also set a damaged database aside, and make its proposals again
"""

from argparse import ArgumentParser, Namespace

from hub.cli.diagnoses import report_checks
from hub.cli.output import warn
from hub.doctor.clients import client_checks
from hub.doctor.delivery import delivery_checks
from hub.doctor.home import database_check, home_checks, project_checks, set_database_aside
from hub.doctor.knowledge import knowledge_checks
from hub.doctor.models import model_checks
from hub.doctor.team import team_checks
from hub.errors import HubError, as_hub_error
from hub.home.diagnosis import Diagnosis
from hub.home.paths import Home, with_tilde
from hub.pipeline.intake.generate import generate
from hub.store.database import open_store

_PARTS = {
    "home": home_checks,
    "database": lambda home: [database_check(home)],
    "projects": project_checks,
    "knowledge": knowledge_checks,
    "delivery": delivery_checks,
    "clients": client_checks,
    "models": model_checks,
    "team": team_checks,
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--fix", action="store_true", help="set a damaged database aside and start a new one")


def run(home: Home, args: Namespace) -> int:
    if args.fix and (aside := set_database_aside(home)):
        warn(f"The damaged database is now {with_tilde(aside)}.")
        with open_store(home) as store:
            generate(store)
    checks: list[Diagnosis] = []
    for part, examine in _PARTS.items():
        try:
            checks += examine(home)
        except (HubError, OSError) as error:  # one broken part must not hide the others
            failure = as_hub_error(error)
            checks.append(Diagnosis(part, "error", failure.cause, failure.remedy))
    return report_checks(checks, args, "All is well.")
