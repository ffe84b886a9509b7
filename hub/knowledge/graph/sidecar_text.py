"""The text of `<id>.entities.yaml`, as reflect and ainb read it."""

from hub.knowledge.graph.extraction import extract
from hub.knowledge.learning import Learning
from hub.knowledge.note_text import field_text


def render_sidecar(learning: Learning) -> str:
    """Render a sidecar in three lines, since it is derived and would otherwise be most of a pull request.

    A learning always gives the same text, so a previewed diff is what is written.
    """
    fragment = extract(learning)
    document = {
        "document_id": learning.id,
        "entities": [vars(entity) for entity in fragment.entities],
        "relationships": [vars(relationship) for relationship in fragment.relationships],
    }
    return "".join(field_text(key, value) for key, value in document.items())
