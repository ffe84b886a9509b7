"""A client is one folder and one entry in the registry."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from hub.clients.registry import CLIENTS

ROOT = Path(__file__).parents[2]
PARTS = {"hooks", "instructions", "transcript", "setup", "ask"}
NAMES = "|".join(CLIENTS).replace("cursor", r'(?<!get\()"cursor"|\.cursor/rules')  # it is a common word too
NAMES_A_CLIENT = re.compile(rf"(?<![a-z])(?<!math\.)(?<!\"-)(?:{NAMES})(?![a-z])", re.IGNORECASE)

ALLOWED_PATHS = (
    "hub/clients/",
    # The importer of another tool's records, pi-learnings.
    "hub/cli/commands/import_.py",
    "hub/pipeline/intake/import_pi.py",
    "hub/pipeline/intake/pi_records.py",
    # Patterns for what people write, in which they do name their agents.
    "hub/judge/",
    "hub/language/",
)
ALLOWED_LINES = (
    r"^ +chain ",  # an example in a command's help
    r"pi.learnings|import_pi|`pi:<id>`|\"learnings\.json\"",  # that importer, and the tool's settings
    r"GEMINI_API_KEY",  # a model provider's key
    r"\|cus\|pi\|",  # how a payment provider's ids begin
    r"claude-mem-context|global-learnings",  # what other memory tools write
)


def test_nothing_outside_the_clients_package_names_a_client():
    allowed = re.compile("|".join(ALLOWED_LINES))
    named = []
    for file in [*ROOT.glob("hub/**/*.py"), *ROOT.glob("web/**/*.html")]:
        path = file.relative_to(ROOT).as_posix()
        if path.startswith(ALLOWED_PATHS):
            continue
        for number, line in enumerate(file.read_text("utf-8").split("\n"), 1):
            if NAMES_A_CLIENT.search(line) and not allowed.search(line):
                named.append(f"{path}:{number}: {line.strip()}")
    assert named == []


def test_each_folder_is_a_registered_client_with_every_part():
    folders = {file.parent for file in ROOT.glob("hub/clients/*/__init__.py")}
    assert {folder.name for folder in folders} == set(CLIENTS)
    for folder in folders:
        assert {file.stem for file in folder.glob("*.py")} >= PARTS


@pytest.mark.parametrize("client", CLIENTS)
def test_a_hook_loads_only_its_own_clients_hooks(client, tmp_path):
    script = f"import sys; from hub.cli.main import main; main(['hook', '{client}']); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script],
        input=json.dumps({"tool_name": "Bash", "tool_input": {"command": "ls"}}),
        env={"HOME": str(tmp_path)},
        capture_output=True,
        text=True,
        check=True,
    )
    parts = [name for name in done.stdout.split() if re.fullmatch(r"hub\.clients\.\w+\.\w+", name)]
    assert parts == [f"hub.clients.{client}.hooks"]
