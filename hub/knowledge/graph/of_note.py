"""The part of the graph that one note declares, as its Detail shows it."""

from dataclasses import dataclass

from hub.knowledge.graph.ego import Edge, Node
from hub.knowledge.graph.entities import entity_key, is_learning_id, note_entity
from hub.knowledge.graph.sidecars import fragment_of
from hub.knowledge.index import Index
from hub.knowledge.learning import Learning


@dataclass(frozen=True)
class NoteGraph:
    entities: list[Node]  # without those that stand for notes
    edges: list[Edge]
    inferred: bool  # drawn from its title, scope and tags


def note_graph(index: Index, learning: Learning, ref: str) -> NoteGraph:
    """Return the entities and edges that this note alone declares, without reading the merged graph."""
    fragment = fragment_of(learning, ref)
    itself = note_entity(learning.source, learning.id, ref)
    prefix = f"{learning.source}:"

    def is_note(name: str) -> bool:
        return is_learning_id(name) or (fragment.inferred and name.startswith(prefix))

    def node(name: str, kind: str = "", description: str = "") -> Node:
        note_id = name.removeprefix(prefix)
        notes = index.with_id(note_id) if is_note(name) else []
        titles = [each.title for each in notes if note_id == name or each.source == learning.source]
        label = "This learning" if name == itself else next(iter(titles), name)
        return Node(entity_key(name), name, label, kind, description, degree=0, notes=1)

    entities = [node(*vars(each).values()) for each in fragment.entities if not is_note(each.name)]
    edges = [
        Edge(node(each.source), node(each.target), each.type, each.strength, each.description)
        for each in fragment.relationships
    ]
    return NoteGraph(entities, edges, fragment.inferred)
