"""Writes notes as other tools and people do."""

import json
from pathlib import Path


def write_note(folder, stem, body="", **fields):
    """A Markdown note. JSON is YAML too, so any value is safe."""
    file = Path(folder, f"{stem}.md")
    file.parent.mkdir(parents=True, exist_ok=True)
    lines = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items())
    file.write_text(f"---\n{lines}---\n\n{body}\n" if fields else body, encoding="utf-8")
    return file


def found(chain, query, *flags, **options):
    """The ids that a word search gives, best first."""
    rows = json.loads(chain.run("search", "--bm25", "--json", *flags, "--", query, **options).stdout)
    return [row["id"] for row in rows]


def listed(chain, *flags, **options):
    return sorted(row["id"] for row in chain.json("learnings", *flags, **options))
