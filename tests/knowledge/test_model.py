import hashlib
import http.server
import json
import sys
import threading
from pathlib import Path

import numpy as np
import pexpect
import pytest

from hub.home.projects import locate
from hub.knowledge.embedding import TOKENIZER, WEIGHTS, Embedder, load_embedder, model_folder
from hub.knowledge.index import open_index
from hub.knowledge.search import search
from hub.knowledge.vectors import embed_cached
from hub.server.jobs import JOBS
from hub.store.database import open_store
from tests.support.chain import EXECUTABLE
from tests.support.notes import found, write_note

RULES = {
    "clock": "Freeze the clock in invoice tests, or they fail near midnight.",
    "pnpm": "Use pnpm, never npm, to add a dependency.",
    "secrets": "Keep API keys and passwords out of the repository.",
    "migrations": "Never edit a database migration that has shipped.",
}


@pytest.fixture
def rules(chain, with_model):
    for stem, rule in RULES.items():
        write_note(chain.home.notes, stem, title=rule)


@pytest.fixture
def embedded(monkeypatch):
    """The texts that reach the model."""
    texts, embed = [], Embedder.embed
    monkeypatch.setattr(Embedder, "embed", lambda self, batch: texts.extend(batch) or embed(self, batch))
    return texts


@pytest.fixture
def hub_with_model(chain, with_model):
    """The address of a stand-in for the Hugging Face hub."""
    folder = Path(model_folder(chain.home))

    class Files(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            content = (folder / self.path.split("/", 5)[5]).read_bytes()
            self.send_response(200)
            self.send_header("X-Repo-Commit", folder.name)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Files) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_failing_to_fetch_the_model_is_a_warning(chain):
    result = chain.spawn("model", "pull", "--json")

    assert json.loads(result.stdout)["ready"] is False
    assert "words alone" in result.stderr
    assert "Traceback" not in result.stderr
    assert embed_cached(chain.home, ["text"]) is None


@pytest.mark.model
def test_without_onnx_runtime_nothing_is_fetched_and_words_alone_work(chain, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)

    assert "ONNX Runtime" in chain.run("init").stderr
    assert "ONNX Runtime" in chain.run("doctor").stdout
    proposal = chain.json("note", "Freeze the clock in invoice tests")
    chain.run("approve", proposal["id"], "--confirm", "--apply")
    assert "Freeze the clock" in chain.run("search", "clock").stdout


def test_pull_shows_progress_and_replaces_a_damaged_model(chain, hub_with_model, tmp_path, monkeypatch):
    Path(chain.home.state, "model.json").unlink()
    settings = {"HF_ENDPOINT": hub_with_model, "HF_HOME": str(tmp_path / "hf"), "HF_HUB_OFFLINE": "0", "TERM": "xterm"}
    for name, value in (settings | {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}).items():
        monkeypatch.setenv(name, value)

    shown = pexpect.run(f"{EXECUTABLE} model pull", timeout=120).decode()

    assert "Fetching the embedding model" in shown and "100%" in shown
    folder = Path(model_folder(chain.home))
    assert folder.is_relative_to(tmp_path / "hf") and (folder / TOKENIZER).is_file()

    (folder / WEIGHTS).write_bytes(b"cut short")
    assert "words alone" in chain.spawn("search", "anything").stderr
    assert json.loads(chain.spawn("model", "pull", "--json").stdout)["ready"] is True


@pytest.mark.model
def test_hybrid_search_finds_by_meaning_and_keeps_quiet_on_other_subjects(chain, rules):
    question = "don't commit credentials"

    assert found(chain, question) == []
    assert chain.json("search", question)[0]["id"] == "secrets"
    assert chain.json("search", "sourdough baking recipe") == []
    assert chain.json("search", question, "--source", "chain", "-k", "1")[0]["id"] == "secrets"


@pytest.mark.model
@pytest.mark.parametrize("query", ["ERR_PNPM_42", "C++", "测试", '"never npm"'])
def test_hybrid_search_puts_an_exact_match_first_however_deep_it_lies(chain, rules, query):
    write_note(chain.home.notes, "deep", f"{'Gardening is calm. ' * 200} ERR_PNPM_42 in C++ 运行测试", title="Roses")
    write_note(chain.home.notes, "near", title="Errors of the Java compiler 提交代码")

    assert chain.json("search", query)[0]["id"] == ("pnpm" if "never" in query else "deep")


@pytest.mark.model
def test_only_changed_notes_are_embedded_again(chain, rules, embedded):
    chain.run("reindex")
    embedded.clear()
    write_note(chain.home.notes, "clock", title="Water the roses daily.")
    write_note(chain.home.notes, "secrets", title=RULES["secrets"], status="retired")

    assert [row["id"] for row in chain.json("search", "gardening")] == ["clock"]
    assert chain.json("search", "credentials") == []
    chain.run("reindex")
    assert embedded == ["Water the roses daily.", "gardening", "credentials"]


@pytest.mark.model
def test_notes_without_vectors_yet_are_found_by_words_with_a_notice(chain, rules):
    with open_index(chain.home) as index:
        results = search(index, "migration", embed_at_most=0)

    assert [hit.learning.id for hit in results.hits] == ["migrations"]
    assert "4 new notes" in results.notice


@pytest.mark.model
def test_damaged_vectors_are_computed_again(chain, rules):
    chain.run("reindex")
    for file in Path(chain.home.cache).iterdir():
        if file.name.startswith(("vectors", "matrix")):
            file.write_bytes(file.read_bytes()[:200] + b"garbage" * 50)

    assert chain.json("search", "credentials")[0]["id"] == "secrets"


@pytest.mark.model
def test_a_texts_vector_depends_on_that_text_alone(chain, with_model):
    texts = [*RULES.values(), "", "\ud800", "x" * 100_000, "测试", "short"]

    together = load_embedder(chain.home).embed(texts)

    assert np.allclose(np.linalg.norm(together, axis=1), 1)
    assert np.array_equal(together, np.vstack([embed_cached(chain.home, [text]) for text in texts]))
    assert embed_cached(chain.home, ["short", "new", "newer"], limit=1).any(axis=1).tolist() == [True, True, False]


@pytest.mark.model
def test_running_the_model_leaves_no_telemetry(chain, with_model, user_home, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    monkeypatch.delenv("CI", raising=False)
    write_note(chain.home.notes, "pnpm", title="Use pnpm.")
    assert "pnpm" in chain.spawn("search", "package manager").stdout
    assert [path.name for path in user_home.iterdir()] == ["chain-hub"]


def test_reindex_drops_the_vectors_of_earlier_wordings_only(chain, rules, embedded):
    chain.run("reindex")
    write_note(chain.home.notes, "pnpm", title="Use yarn.")
    chain.run("reindex")
    embedded.clear()

    embed_cached(chain.home, list(RULES.values()))

    assert embedded == [RULES["pnpm"]]


def test_the_hub_embeds_notes_before_a_search_needs_them(chain, rules, embedded):
    jobs = {job.name: job for job in JOBS}
    for name in ("notes", "vectors"):
        jobs[name].run(open_store(chain.home), locate(chain.home))
    embedded.clear()

    assert chain.json("search", "credentials")[0]["id"] == "secrets"
    assert embedded == ["credentials"]
