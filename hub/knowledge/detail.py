"""All that the index knows of one learning."""

import json
from dataclasses import dataclass

from hub.knowledge.index import Index, mending
from hub.knowledge.learning import Learning


@dataclass(frozen=True)
class Detail:
    learning: Learning
    ref: str
    provenance: dict[str, str]  # such as source_tool, source_path and session_id, as far as the note says
    supersedes: list[Learning]
    superseded_by: list[Learning]
    faults: str | None  # what is wrong with its file
    stale: str | None  # why it is stale in this checkout


@mending
def detail(index: Index, id_or_prefix: str) -> Detail:
    number = index.number_of(id_or_prefix)
    found = index.query(
        "SELECT provenance, detail FROM notes JOIN records USING (number) LEFT JOIN faults USING (shelf, name)"
        " WHERE number = ?",
        [number],
    )
    learnings = index.load([number])
    if not (found and learnings):  # rewritten by another process just now
        return detail(index, id_or_prefix)
    learning = learnings[0]
    provenance, faults = found[0]
    (row,) = index.rows(learnings)
    earlier, later = index.lineage(learning)
    return Detail(learning, row["ref"], json.loads(provenance), earlier, later, faults, row["stale_reason"])
