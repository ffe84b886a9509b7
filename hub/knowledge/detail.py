"""All that the index knows of one learning."""

import json
import os
from dataclasses import dataclass

from hub.knowledge.events import read_events
from hub.knowledge.index import Index, mending
from hub.knowledge.learning import Citation, Learning
from hub.knowledge.notes import read_citations
from hub.knowledge.queries import note_at


@dataclass(frozen=True)
class Detail:
    learning: Learning
    ref: str
    provenance: dict[str, str]  # such as source_tool, source_path and session_id, as far as the note says
    fields: dict[str, list[str]]  # front matter that search reads, such as symptoms and root_cause
    evidence: list[Citation]  # the note's own, then the reinforcements in its events file
    supersedes: list[Learning]
    superseded_by: list[Learning]
    faults: str | None  # what is wrong with its file
    stale: str | None  # why it is stale in this checkout


@mending
def detail(index: Index, id_or_prefix: str) -> Detail:
    number = index.number_of(id_or_prefix)
    found = index.query(
        "SELECT provenance, cue_fields, detail FROM notes JOIN records USING (number)"
        " LEFT JOIN faults USING (shelf, name) WHERE number = ?",
        [number],
    )
    learnings = index.load([number])
    if not (found and learnings):  # rewritten by another process just now
        return detail(index, id_or_prefix)
    learning = learnings[0]
    provenance, cue_fields, faults = found[0]
    said_already = ([learning.title], [learning.summary])
    fields = {key: texts for key, texts in json.loads(cue_fields).items() if texts not in said_already}
    (row,) = index.rows(learnings)
    earlier, later = index.lineage(learning)
    evidence = _evidence(learning)
    return Detail(
        learning, row["ref"], json.loads(provenance), fields, evidence, earlier, later, faults, row["stale_reason"]
    )


def linked_note(index: Index, learning: Learning, relative_path: str) -> Learning | None:
    """Return the note that a link in this one's body points at."""
    folder = os.path.dirname(learning.file)
    return note_at(index, os.path.normpath(os.path.join(folder, relative_path)))


def _evidence(learning: Learning) -> list[Citation]:
    cited = {citation.capture for citation in learning.evidence}
    later = read_citations([event for event in read_events(learning.file) if event.get("type") == "reinforce"])
    return [*learning.evidence, *(citation for citation in later if citation.capture not in cited)]
