import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hub.clients.events import ToolCall
from hub.pipeline.intake.scan import Selection, scan
from hub.transcripts.sessions import past_sessions
from tests.conftest import SAMPLES
from tests.support.transcripts import CLIENTS

ROOT = Path(__file__).parents[2]
ODD_VALUES = st.sampled_from(
    [None, True, 1, "", "\0\ud800", "x" * 600, [], [[]], [None], {}, {"text": 1}, [{"text": {}}]]
)


@pytest.mark.parametrize("client", CLIENTS)
def test_each_tool_call_of_a_real_session_is_read_once_with_its_commands_and_paths(client):
    (transcript,) = past_sessions([SAMPLES / "transcripts" / client / "headless.jsonl"])
    calls = [event for event in transcript.events() if isinstance(event, ToolCall)]
    seen = [call.read("/home/dev/project") for call in calls]

    lines = [call.line for call in seen if call.line]
    assert (lines.count("ls"), lines.count("cat missing.txt")) == (1, 1)
    assert sorted(Path(path).name for call in seen for path in call.written) == ["fetch.py", "requirements.txt"]
    assert all(call.at.startswith("2026-") for call in calls)
    assert transcript.session.client == client
    assert transcript.session.cwd == (None if client == "gemini" else "/home/dev/project")


def _slots(value):
    keys = list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from _slots(value[key])


@pytest.mark.parametrize("client", CLIENTS)
@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(random=st.randoms(use_true_random=True), values=st.lists(ODD_VALUES, min_size=1), junk=st.binary())
def test_records_of_any_shape_never_break_a_scan(chain, tmp_path, client, random, values, junk):
    lines = (SAMPLES / "transcripts" / client / "headless.jsonl").read_text().splitlines()
    records = [json.loads(line) for line in lines]
    slots = list(_slots(records))
    for holder, key in random.sample(slots, len(slots) // 12):
        holder[key] = random.choice(values)
    folder = tmp_path / "sessions"
    folder.mkdir(exist_ok=True)
    (folder / "a.jsonl").write_bytes("".join(json.dumps(record) + "\n" for record in records).encode() + junk)

    found = scan(Selection(chain.home, [str(folder)]), dry_run=True).findings

    assert not [finding for finding in found if "[chain]" in finding.text]
