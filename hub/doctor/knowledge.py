"""Diagnoses of the embedding model, the index and the notes."""

from collections.abc import Iterator

from hub.errors import HubError
from hub.home.diagnosis import Diagnosis
from hub.home.paths import Home, with_tilde
from hub.home.projects import Place, locate
from hub.home.text import counted
from hub.knowledge import bullets
from hub.knowledge.embedding import MODEL, load_embedder
from hub.knowledge.index import Index, open_index
from hub.knowledge.learning import OWN_SOURCE, Learning
from hub.knowledge.model_download import require_runtime
from hub.knowledge.problems import find_problems
from hub.knowledge.queries import with_bad_clauses
from hub.pipeline.destinations.routing import line_file_of
from hub.pipeline.proposals.snapshot import Snapshot, snapshot
from hub.store.database import Store, database_url


def knowledge_diagnoses(home: Home) -> list[Diagnosis]:
    model = _model_diagnosis(home)
    try:
        with open_index(home, place=locate(home)) as index:
            return [model, _index_diagnosis(home, index), *_clause_diagnoses(index)]
    except HubError as error:
        return [model, Diagnosis.of_error("index", error)]


def _model_diagnosis(home: Home) -> Diagnosis:
    subject = "embedding model"
    if load_embedder(home):
        return Diagnosis(subject, "ok", MODEL)
    try:
        require_runtime()
    except HubError as error:
        return Diagnosis(subject, "warning", error.cause, error.remedy)
    detail = "It is not here, so search and delivery work on words alone."
    return Diagnosis(subject, "warning", detail, "Run `chain model pull`.")


def note_diagnoses(home: Home, place: Place | None) -> Iterator[Diagnosis]:
    """Report broken notes, and learnings whose line no longer says what was approved."""
    store = Store(home, database_url(home))  # it never connects, so a damaged database is no obstacle
    with snapshot(store, place) as now:
        yield from find_problems(now.index)
        of_lines: list[Diagnosis] = []
        for learning in now.index.learnings(status="active", source=OWN_SOURCE):
            try:
                of_lines += _line_diagnoses(now, learning)
            except HubError as error:
                of_lines.append(Diagnosis(learning.file, "warning", error.cause, error.remedy))
        yield from dict.fromkeys(of_lines)  # a fault of a whole file is said once


def _index_diagnosis(home: Home, index: Index) -> Diagnosis:
    notes = counted(sum(index.sizes().values()), "note")
    if index.in_memory:
        detail = f"{home.cache} cannot be written, so each command indexes afresh."
        return Diagnosis("index", "warning", detail, "Set CHAIN_CACHE_DIR to a folder that can.")
    if problems := find_problems(index):
        detail = f"{notes}, {counted(len(problems), 'problem')}."
        return Diagnosis("index", "warning", detail, "Run `chain validate`.")
    return Diagnosis("index", "ok", notes)


def _clause_diagnoses(index: Index) -> Iterator[Diagnosis]:
    """Name each clause that is left out, since its rule looks enforced and is not."""
    for learning in with_bad_clauses(index):
        remedy = f"That clause stops nothing until you mend it in {with_tilde(learning.file)}."
        for problem in learning.check_problems:
            yield Diagnosis(f"check of {learning.id}", "warning", problem, remedy)


def _line_diagnoses(now: Snapshot, learning: Learning) -> Iterator[Diagnosis]:
    file = line_file_of(now, learning.file, learning)
    if file is None:
        return
    text = now.text(file) or ""
    expected = bullets.bullet_for(learning.summary, learning.id)
    found = bullets.find_line(text, learning.id)
    if bullets.in_mid_merge(text):
        yield Diagnosis(with_tilde(file), "warning", "It is in the middle of a merge.", "Run `chain rebuild`.")
    elif found and not bullets.says(found.text, learning.summary):
        remedy = f"Agents are still given the note's words. To adopt the new ones: `chain edit {learning.id}`."
        yield Diagnosis(with_tilde(file), "warning", f"The line of {learning.id} was edited by hand.", remedy)
    elif not found and not bullets.find_text(text, bullets.without_marker(expected)):
        remedy = f"Put it back with `chain rebuild`, or run `chain retire {learning.id}`."
        yield Diagnosis(with_tilde(file), "warning", f"The line of {learning.id} is missing.", remedy)
