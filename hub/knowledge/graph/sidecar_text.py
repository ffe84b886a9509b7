"""The text of `<id>.entities.yaml`, as reflect and ainb read it."""

from hub.knowledge.graph.extraction import extract
from hub.knowledge.graph.sidecars import checksum_comment, parse_sidecar
from hub.knowledge.learning import Learning
from hub.knowledge.note_text import field_text


def render_sidecar(learning: Learning) -> str:
    """Render a sidecar in three lines, since it is derived and would otherwise be most of a pull request.

    A learning always gives the same text, so a previewed diff is what is written.
    """
    fragment = extract(learning)
    entities = field_text("entities", [vars(entity) for entity in fragment.entities])
    relationships = field_text("relationships", [vars(relationship) for relationship in fragment.relationships])
    comment = checksum_comment(parse_sidecar(entities + relationships))
    name = field_text("document_id", learning.id).rstrip()
    return f"{name} {comment}\n{entities}{relationships}"
