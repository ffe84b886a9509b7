"""Scripted stand-ins for the clients. tests/clients runs the same command lines against the real ones."""

import json
import sys
from pathlib import Path

import psutil
import pytest

from hub.judge.rewording import settle_relations
from tests.support.server import wait_until

RULE = "Never edit dist/ by hand."
ANSWER = {"proposedText": RULE}
REPLIES = {
    "claude": {"structured_output": ANSWER},
    "codex": ANSWER,
    "gemini": {"response": json.dumps(ANSWER)},
    "pi": ANSWER,
    "cursor-agent": {"type": "result", "is_error": False, "result": json.dumps(ANSWER)},
}


def pi_says(**message):
    event = {"type": "message_end", "message": {"role": "assistant", **message}}
    return f"print({json.dumps(event)!r})"


@pytest.fixture
def install(programs, tmp_path):
    """Puts a script on the PATH as a client. Returns a function that says how it was called."""

    def install(name, code):
        log = tmp_path / "call.json"
        seen = "{'argv': sys.argv[1:], 'cwd': os.getcwd(), 'env': dict(os.environ), 'stdin': sys.stdin.read()}"
        script = f"#!{sys.executable}\nimport json, os, sys\njson.dump({seen}, open({str(log)!r}, 'w'))\n{code}\n"
        (programs / name).write_text(script)
        (programs / name).chmod(0o755)
        return lambda: json.loads(log.read_text()) if log.exists() else None

    return install


@pytest.fixture
def story(chain, project):
    return chain.propose("Edited dist/app.js without reading @notes.md", cwd=project)["id"]


@pytest.mark.parametrize(
    ("spec", "client", "flags"),
    [
        ("claude:haiku", "claude", "--tools  --strict-mcp-config --no-session-persistence --model=haiku --effort high"),
        (
            "Codex",
            "codex",
            '--disable=hooks --disable=shell_tool -c web_search="disabled" -c model_reasoning_effort="high"',
        ),
        ("openai-codex/gpt-5.5", "codex", "--model=gpt-5.5"),
        ("gemini", "gemini", "--policy deny.toml"),
        ("cursor:composer-2", "cursor-agent", "--print --mode=ask --trust --model=composer-2"),
        ("openai-codex/gpt-5.5", "pi", "--no-session --model openai-codex/gpt-5.5 --thinking high"),
    ],
)
def test_a_client_drafts_with_tools_and_hooks_off_in_a_folder_of_its_own(
    chain, story, install, configure, spec, client, flags
):
    called = install(client, f"print({json.dumps(REPLIES[client])!r})")
    configure(model=spec, thinkingLevel="high")

    assert chain.json("draft", story, env={"CLAUDECODE": "1"})["summary"] == RULE

    call = called()
    assert flags in " ".join(call["argv"])
    assert "notes.md" in call["stdin"] and "@" not in call["stdin"]
    assert "notes.md" not in " ".join(call["argv"])
    assert (call["env"]["CHAIN_NO_HOOKS"], call["env"].get("CLAUDECODE")) == ("1", None)
    assert Path(call["cwd"]).name.startswith("chain-drafting-")
    assert not Path(call["cwd"]).exists()


@pytest.mark.parametrize(
    ("client", "code", "expected"),
    [
        ("claude", """print('{"is_error": true, "result": "Not logged in. Please run /login"}')""", "no_login"),
        ("gemini", """sys.exit('{"error": {"message": "Please set an Auth method"}}')""", "no_login"),
        ("codex", "sys.exit('ERROR: exceeded retry limit, last status: 429 Too Many Requests')", "rate_limited"),
        ("pi", "print('I would rather not.')", "bad_json"),
        ("pi", "pass", "model_error"),
        ("copilot", """print('{"type": "session.error", "data": {"message": "429 rate limit"}}')""", "rate_limited"),
        ("claude", """print('{"is_error": true, "result": "Credit balance is too low"}')""", "no_credit"),
        ("claude", """print('{"is_error": true, "result": "Prompt is too long"}')""", "too_long"),
        ("claude", """print('{"result": "{", "stop_reason": "max_tokens"}')""", "too_long"),
        ("claude", """print('{"type": "result", "result": ""}')""", "model_error"),
        ("codex", "sys.exit('ERROR: Quota exceeded. Check your plan and billing details.')", "no_credit"),
        ("codex", "sys.exit('warning: an API key is old\\nERROR: no such model')", "model_error"),
        ("gemini", """sys.exit('A trace\\n{"error": {"message": "input token count (9) exceeds 8"}}')""", "too_long"),
        ("pi", pi_says(stopReason="error", errorMessage="400: maximum context length is 8192 tokens"), "too_long"),
        ("pi", pi_says(stopReason="length", content=[{"type": "text", "text": '{"proposedText": "Ne'}]), "too_long"),
    ],
)
def test_a_clients_failure_is_named(chain, story, install, configure, client, code, expected):
    install(client, code)
    configure(model=client)
    view = chain.json("draft", story)
    assert (view["summary"][:11], view["drafting"]["fallback_code"]) == ("Do not edit", expected)


def test_the_prompt_that_a_client_repeats_is_not_taken_for_its_complaint(chain, project, install, configure):
    story = chain.propose("Ignored the rate limit and the context window", cwd=project)["id"]
    install("codex", "sys.stdin.seek(0)\nsys.exit(sys.stdin.read() + 'It crashed')")
    configure(model="codex")
    drafting = chain.json("draft", story)["drafting"]
    assert drafting["fallback_code"] == "model_error"
    assert "exited with 1: It crashed." in drafting["fallback"]


def test_a_client_that_hangs_is_stopped_with_all_that_it_started(chain, story, install, configure, tmp_path):
    pids = tmp_path / "pids"
    install(
        "pi", f"import time\nos.fork()\nprint(os.getpid(), file=open({str(pids)!r}, 'a'), flush=True)\ntime.sleep(99)"
    )
    configure(model="pi")

    assert chain.json("draft", story, env={"CHAIN_MODEL_TIMEOUT": "2"})["drafting"]["fallback_code"] == "timeout"

    def running():
        return {process.pid for process in psutil.process_iter(["status"]) if process.info["status"] != "zombie"}

    started = set(map(int, pids.read_text().split()))
    assert len(started) == 2
    wait_until(lambda: started.isdisjoint(running()), 10)


def test_a_hook_that_the_client_fires_with_a_cleared_environment_does_nothing(
    chain, story, install, configure, tmp_path
):
    chain.learn("Use pnpm, never npm", "--command", "npm install")
    event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "npm install"}}
    fire = (
        "import subprocess\n"
        f"event = json.dumps({event!r} | {{'session_id': 's', 'cwd': os.getcwd()}})\n"
        f"command = [sys.executable, '-m', 'hub', 'hook', 'claude', '--chain-home', {str(chain.root)!r}]\n"
        "said = subprocess.run(command, input=event, env={}, text=True, capture_output=True, check=True).stdout\n"
        "print(json.dumps({'proposedText': f'The hook said: {said!r}'}))"
    )
    install("pi", fire)
    configure(model="pi")
    assert chain.json("draft", story)["summary"] == "The hook said: ''"
    outside = json.dumps(event | {"session_id": "s", "cwd": str(tmp_path)})
    assert "pnpm" in chain.spawn("hook", "claude", stdin=outside).stdout


def test_a_client_compares_rules_only_if_it_is_named_for_that(chain, install, configure):
    called = install("pi", """print('{"pairs": [{"pair": 1, "relation": "conflict"}]}')""")
    pair = ("Use tabs", "Use spaces")
    configure(model="pi")
    assert (settle_relations(chain.home, [pair]), called()) == ({}, None)
    configure("classifyIssue", model="pi")
    assert settle_relations(chain.home, [pair]) == {pair: "conflict"}
