import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from hub.clients.registry import CLIENTS
from tests.support.chain import Chain, make_repo
from tests.support.transcripts import Session

pytest_plugins = ["tests.support.postgres", "tests.support.loop"]

# A shell that starts the suite in the background makes it ignore Ctrl-C, which the commands would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")

SAMPLES = Path(__file__).parent / "samples"
MODEL_CACHE = Path(__file__).parents[1] / ".tools" / "huggingface"
_OF_CLIENTS = [start for name, client in CLIENTS.items() for start in (f"{name.upper()}_", *client.shell_variables)]
_CLIENT_PREFIXES = ("CHAIN_", "AI_AGENT", "XDG_", "GIT_", "GLOBAL_LEARNINGS", *_OF_CLIENTS)
_COSTLY = {"browser", "terminal", "team", "killer"}


def need(present, reason):
    """Skip on a machine that lacks something, but never in CI."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(autouse=True)
def user_home(tmp_path, monkeypatch):
    """Every test runs in a home folder of its own, with no model and no trace of a surrounding agent."""
    folder = tmp_path / "user"
    folder.mkdir()
    for name in list(os.environ):
        if name.startswith(_CLIENT_PREFIXES) and not name.startswith("CHAIN_TEST_"):
            monkeypatch.delenv(name)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("HF_HOME", str(tmp_path / "no-models"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("CHAIN_NO_REFRESH", "1")  # so that a hook leaves no process behind
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def chain(user_home):
    """The command, with an initialised home. It runs in the user's home folder, where captures are hub-wide."""
    command = Chain(user_home)
    command.run("init", "--no-model")
    return command


@pytest.fixture
def project(chain, user_home):
    """A linked git repository named `shop`."""
    root = make_repo(user_home / "shop")
    chain.run("memory", "init", cwd=root)
    return root


@pytest.fixture
def session(user_home, project):
    """Starts a client's session in the linked project."""
    return lambda client="claude", cwd=project, **options: Session(client, user_home, cwd, **options)


@pytest.fixture(scope="session")
def model_cache():
    """A Hugging Face cache that holds the embedding model, kept in the checkout between runs."""
    environment = os.environ | {"HF_HOME": str(MODEL_CACHE), "CHAIN_HOME": str(MODEL_CACHE / "home")}
    environment.pop("HF_HUB_OFFLINE", None)
    subprocess.run([sys.executable, "-m", "hub", "model", "pull"], env=environment, capture_output=True, check=False)
    need(any(MODEL_CACHE.rglob("*.onnx")), "the embedding model could not be fetched")
    return MODEL_CACHE


@pytest.fixture
def with_model(model_cache, chain, monkeypatch):
    """Gives `chain` the embedding model."""
    monkeypatch.setenv("HF_HOME", str(model_cache))
    chain.run("model", "pull")


@pytest.fixture
def original_home(user_home):
    """The command, on a copy of a home that Chain Hub wrote."""
    command = Chain(user_home)
    shutil.copytree(SAMPLES / "original-home", command.root)
    return command


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    """Count the tests with a costly fixture as slow, so that `make test` stays near five minutes."""
    for item in items:
        if _COSTLY.intersection(item.fixturenames) and not item.get_closest_marker("main_loop"):
            item.add_marker(pytest.mark.slow)
