import re
from pathlib import Path

import hub
from hub.knowledge.schema import SCHEMA

TABLES = "|".join(re.findall(r"CREATE (?:VIRTUAL )?TABLE (\w+)", SCHEMA))
INSIDES = re.compile(
    rf"\b(?:FROM|JOIN|INTO|UPDATE) (?:{TABLES})\b|\bindex\.(?:query|connection|database|facets|visible)\b"
)


def uses_of_the_insides(folder):
    found = []
    for file in sorted(folder.rglob("*.py")):
        found += [(file, use) for use in INSIDES.findall(file.read_text())]
    return found


def test_only_knowledge_knows_the_tables_of_the_index():
    package = Path(hub.__file__).parent
    inside = uses_of_the_insides(package / "knowledge")

    assert {"FROM notes", "index.query"} <= {use for _, use in inside}
    assert [use for use in uses_of_the_insides(package) if use not in inside] == []
