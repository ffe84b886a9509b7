import socket
import subprocess
from pathlib import Path

import httpx
import pytest

from hub.judge.rewording import settle_relations
from hub.language.wording import ISSUE_CLASSES
from hub.llm.asking import ask, last_failure
from hub.llm.models import ModelFailed, configured_model
from tests.conftest import need
from tests.support.server import wait_until
from tests.support.transcripts import Session

pytestmark = pytest.mark.slow

INSTALLED = Path(__file__).parents[2] / ".tools" / "model-server"
KEY = "local-key"
STORY = "The agent ran npm install instead of pnpm install"


@pytest.fixture(scope="module")
def llama():
    """llama.cpp with a model too small to write good rules, and big enough to prove the protocol."""
    need((INSTALLED / "model.gguf").exists(), "llama.cpp is not installed; .ci/model-server installs it")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [INSTALLED / "llama/bin/llama-server", "--model", INSTALLED / "model.gguf", "--api-key", KEY]
    command += f"--host 127.0.0.1 --port {port} --ctx-size 2048 --threads 1 --parallel 1 --temp 0".split()

    def ready():
        assert server.poll() is None, "llama-server exited"
        try:
            return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
        except httpx.TransportError:
            return False

    with subprocess.Popen(command, env={}, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(ready)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def test_a_real_server_drafts_classifies_and_compares_within_the_schema(chain, project, configure, llama, monkeypatch):
    monkeypatch.setenv("CHAIN_MODEL_TIMEOUT", "200")
    monkeypatch.setenv("LLAMA_KEY", KEY)
    for job in ("draftRule", "classifyIssue"):
        configure(job, model="smollm", baseUrl=llama, apiKeyEnv="LLAMA_KEY", thinkingLevel="low")

    view = chain.json("note", STORY, cwd=project)

    assert (view["drafting"]["fallback"], view["drafting"]["model"]) == (None, "smollm")
    assert (view["own_words"], view["status"], view["destination"]) == (STORY, "draft", "repo")
    assert view["category"] in ISSUE_CLASSES
    assert view["risk_level"] != "low"
    settle_relations(chain.home, [("Use tabs", "Never use tabs")])
    assert last_failure(chain.home, configured_model(chain.home, "classifyIssue")) == {}


def test_a_real_server_says_that_a_batch_is_too_long(chain, configure, llama, monkeypatch):
    monkeypatch.setenv("LLAMA_KEY", KEY)
    configure("findLessons", baseUrl=llama, apiKeyEnv="LLAMA_KEY")
    schema = {"type": "object", "properties": {"lessons": {"type": "array"}}, "required": ["lessons"]}
    with pytest.raises(ModelFailed) as failure:
        ask(chain.home, configured_model(chain.home, "findLessons"), "Find lessons.", {"turns": [STORY] * 500}, schema)
    assert failure.value.code == "too_long"


def test_a_real_servers_refusal_falls_back(chain, project, configure, llama):
    configure(baseUrl=llama)
    view = chain.json("note", STORY, cwd=project)
    assert view["drafting"]["fallback_code"] == "no_login"
    assert view["summary"] == "Run pnpm install, not npm install"


def test_a_small_models_answers_are_verified_or_reported(chain, user_home, project, configure, llama, monkeypatch):
    monkeypatch.setenv("CHAIN_MODEL_TIMEOUT", "40")
    monkeypatch.setenv("LLAMA_KEY", KEY)
    configure("findLessons", model="smollm", baseUrl=llama, apiKeyEnv="LLAMA_KEY")
    typed = "no, we use pnpm in this repo"
    Session("claude", user_home, project).add(("run", "npm install"), ("user", typed))

    result = chain.run("scan")

    assert "smollm read 1 turn" in result.stdout or "1 turn not read yet" in result.stderr
    assert all(capture["said"] in typed for capture in chain.json("inbox"))
