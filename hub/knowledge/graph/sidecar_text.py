"""The text of `<id>.entities.yaml`, as reflect and ainb read it."""

import yaml

from hub.knowledge.graph.extraction import extract
from hub.knowledge.learning import Learning

_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


def render_sidecar(learning: Learning) -> str:
    """Render a sidecar. A learning always gives the same text, so a previewed diff is what is written."""
    fragment = extract(learning)
    document = {
        "document_id": learning.id,
        "entities": [vars(entity) for entity in fragment.entities],
        "relationships": [vars(relationship) for relationship in fragment.relationships],
    }
    return yaml.dump(document, Dumper=_DUMPER, sort_keys=False, allow_unicode=True, width=1000)
