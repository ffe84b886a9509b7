"""Small knowledge bases with entity sidecars."""

import yaml


def write_note(root, stem, *edges, body="", entities=(), **front_matter):
    """A reflect note. Each edge is (source, type, target, strength); with any, the note gets a sidecar."""
    folder = root / "documents" / "learnings"
    folder.mkdir(parents=True, exist_ok=True)
    note = folder / f"{stem}.md"
    note.write_text(f"---\n{yaml.safe_dump({'title': f'About {stem}'} | front_matter)}---\n\n{body}\n")
    names = dict.fromkeys([*entities, *(name for source, _, target, _ in edges for name in (source, target))])
    if names:
        sidecar = {
            "entities": [{"name": name, "type": "tool", "description": f"What {name} is"} for name in names],
            "relationships": [dict(zip(("source", "type", "target", "strength"), edge, strict=True)) for edge in edges],
        }
        (folder / f"{stem}.entities.yaml").write_text(yaml.safe_dump(sidecar))
    return note


def write_web_stack(root):
    """Redis with one edge of each colour, a second ring, and `hub` with 18 neighbours."""
    write_note(
        root,
        "pool",
        ("timeout", "caused_by", "Redis", 9),
        ("Redis", "requires", "pool size", 7),
        ("Redis", "relates_to", "bursts", 3),
        title="Size the Redis pool for bursts",
        key_insight="The default pool of ten runs dry.",
        body="## Problem\n\nRequests hang while they wait for a connection.",
        scope="project",
        project="shop",
        category="infrastructure",
        confidence="high",
        provenance={"source_tool": "claude", "source_path": "memory/pool.md"},
    )
    write_note(
        root,
        "breaker",
        ("circuit breaker", "solves", "timeout", 8),
        ("Redis", "solves", "slow sessions", 8),
        title="Put a circuit breaker before the gateway",
        scope="universal",
        category="infrastructure",
        confidence=0.6,
    )
    spokes = [("hub", "uses", f"spoke {number:02}", 9 if number > 16 else 5) for number in range(1, 19)]
    write_note(root, "spokes", *spokes, title="Tests hang on CI", scope="project", project="blog", category="testing")
    return root
