"""What `chain doctor` and `chain validate` report. The commands call only this module."""

from collections.abc import Callable, Iterable

from hub.doctor.assets import asset_diagnoses
from hub.doctor.clients import client_diagnoses
from hub.doctor.database import database_diagnoses, set_aside_if_damaged
from hub.doctor.delivery import delivery_diagnoses
from hub.doctor.home import home_diagnoses, json_diagnoses, project_diagnoses
from hub.doctor.in_force import accept_lapses, lapse_diagnoses
from hub.doctor.knowledge import knowledge_diagnoses, note_diagnoses
from hub.doctor.models import model_diagnoses
from hub.doctor.projects import identity_diagnoses
from hub.doctor.team import team_diagnoses
from hub.doctor.unknowns import unknown_diagnoses
from hub.errors import HubError, as_hub_error
from hub.home.diagnosis import Diagnosis
from hub.home.paths import Home, with_tilde
from hub.home.projects import Place
from hub.home.text import counted
from hub.pipeline.intake.generate import generate
from hub.store.database import open_store
from hub.team.restore import finish_restores

_PARTS: dict[str, Callable[[Home], Iterable[Diagnosis]]] = {
    "home": home_diagnoses,
    "database": database_diagnoses,
    "identity": identity_diagnoses,
    "projects": project_diagnoses,
    "knowledge": knowledge_diagnoses,
    "delivery": delivery_diagnoses,
    "rules in force": lapse_diagnoses,
    "clients": client_diagnoses,
    "formats": unknown_diagnoses,
    "models": model_diagnoses,
    "team": team_diagnoses,
}


def diagnose(home: Home) -> list[Diagnosis]:
    """Examine each part of the set-up. A part that fails does not hide the others."""
    diagnoses: list[Diagnosis] = []
    for part, examine in _PARTS.items():
        try:
            diagnoses.extend(examine(home))
        except (HubError, OSError) as error:
            diagnoses.append(Diagnosis.of_error(part, as_hub_error(error)))
    return diagnoses


def validate(home: Home, place: Place | None = None) -> list[Diagnosis]:
    """Return what is wrong with the assets, settings, projects and notes."""
    return [*asset_diagnoses(home), *json_diagnoses(home), *note_diagnoses(home, place)]


def accept(home: Home, ids: list[str], warn: Callable[[str], None]) -> None:
    """Accept that these rules, or all, are out of force or changed."""
    ended = accept_lapses(home, ids)
    warn(f"Accepted {counted(len(ended), 'change')} to what is in force.")
    for lapse in ended:
        warn(f"  {lapse.rule or lapse.cause}")


def repair(home: Home, warn: Callable[[str], None]) -> None:
    """Finish a restore, set a damaged database aside, and make its proposals again from the archive."""
    for restored in finish_restores(home).values():
        warn(f"Finished restoring the backup of {restored.made_at}.")
    if aside := set_aside_if_damaged(home):
        warn(f"The damaged database is now {with_tilde(aside)}.")
        with open_store(home) as store:
            generate(store)
