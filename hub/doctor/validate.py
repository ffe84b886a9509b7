"""Whether assets, projects and notes are well formed, and each learning's line still says what was approved."""

from collections.abc import Iterator

from hub.doctor.assets import asset_checks
from hub.errors import HubError
from hub.home.diagnosis import Diagnosis
from hub.home.files import names_in
from hub.home.paths import Home, with_tilde
from hub.home.projects import Place, read_project
from hub.home.settings import load_settings
from hub.knowledge import bullets
from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.pipeline.proposals.snapshot import Snapshot, snapshot
from hub.pipeline.write.plan import line_file_of
from hub.store.database import Store, database_url


def validate(home: Home, place: Place | None = None) -> list[Diagnosis]:
    """Only what is wrong."""
    checks = [*asset_checks(home), *json_checks(home)]
    with snapshot(Store(home, database_url(home)), place) as now:  # never connects: a damaged database is no obstacle
        checks += now.index.problems()
        for learning in now.index.learnings(status="active", source=OWN_SOURCE):
            try:
                checks += _line_checks(now, learning)
            except HubError as error:
                checks.append(Diagnosis(learning.file, "warning", error.cause, error.remedy))
    return checks


def json_checks(home: Home) -> Iterator[Diagnosis]:
    try:
        load_settings(home)
    except HubError as error:
        yield Diagnosis(home.relative(home.settings), "error", error.cause, error.remedy)
    for project_id in names_in(home.workspaces):
        try:
            read_project(home, project_id)
        except HubError as error:
            yield Diagnosis(f"memory/workspaces/{project_id}/project.json", "error", error.cause, error.remedy)


def _line_checks(now: Snapshot, learning: Learning) -> Iterator[Diagnosis]:
    if (file := line_file_of(now, learning.file, learning)) is None:
        return
    text, expected = now.text(file) or "", bullets.bullet_for(learning.summary, learning.id)
    found = bullets.find_line(text, learning.id)
    if found and found.text.strip() != expected:
        remedy = f"Agents are still given the note's words. To adopt the new ones: `chain edit {learning.id}`."
        yield Diagnosis(with_tilde(file), "warning", f"The line of {learning.id} was edited by hand.", remedy)
    elif not found and not bullets.find_text(text, bullets.without_marker(expected)):
        remedy = f"Put it back, or run `chain retire {learning.id}`."
        yield Diagnosis(with_tilde(file), "warning", f"The line of {learning.id} is missing.", remedy)
