"""A page names its own field or offers a link. It never sends a person to the terminal."""

import re
from pathlib import Path

import pytest

from hub.errors import HubError
from hub.home.paths import bundled
from hub.server.remedies import ROWS, on_page
from tests.support.errors import errors_in_source

COMMAND = re.compile(r"\bchain [a-z]+|(^|\s|`)--[a-z]|/api/|/schema")
NO_PAGE_CALLS = (
    *("cli/", "agents/", "doctor/", "delivery/diffs/", "pipeline/write/rebuild.py"),
    *("server/api/", "server/serve.py", "server/access.py"),
    *("team/moving.py", "team/backup.py", "team/restore.py", "team/client.py", "team/sync.py", "team/wire.py"),
)


@pytest.fixture(scope="module")
def errors():
    found = list(errors_in_source())
    assert len({error.code for error in found}) > 150
    return found


def test_no_error_gives_a_command_on_a_page(errors):
    # A cause that begins with a flag is about that flag, which no page gives.
    errors = [error for error in errors if not (error.module.startswith("cli/") or error.cause.startswith("--"))]
    as_one_text = [HubError(error.code, f"It failed. {error.remedy}", "") for error in errors]
    shown = [on_page(error) for error in errors + as_one_text]
    assert [each for each in shown if COMMAND.search(f"{each.cause} {each.remedy}")] == []


def test_an_error_that_loses_its_command_has_words_for_a_page(errors):
    """If this fails, give the code a row in remedies.py."""
    reachable = [error for error in errors if error.remedy and not error.module.startswith(NO_PAGE_CALLS)]
    speechless = [error for error in reachable if not on_page(error).remedy]
    assert [error for error in speechless if ROWS.get(error.code) is None or ROWS[error.code].words is None] == []


def test_no_template_prints_a_remedy_as_the_terminal_has_it():
    printed = re.compile(r"\{\{ *(?!shown\.)[\w.]+\.remedy *(\| *prose *)?\}\}")
    templates = Path(bundled("web", "templates")).rglob("*.html")
    assert [file.name for file in templates if printed.search(file.read_text())] == []


def test_every_link_of_a_remedy_opens_a_page(api):
    for address in {row.link[1] for row in ROWS.values() if row.link}:
        reply = api.get(address)
        anchor = address.partition("#")[2]
        assert reply.status_code == 200, address
        assert not anchor or f'id="{anchor}"' in reply.text, address


def test_a_quoted_rule_keeps_its_command():
    cause = "It was refused. It conflicts with “Ask first. Never push with --force”."
    shown = on_page(HubError("choice_needed", f"{cause} Give --append.", ""))
    assert (shown.cause, shown.remedy) == (cause, "Choose what becomes of the two.")
