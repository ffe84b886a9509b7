"""What makes a prompt hook quick changes nothing that it delivers."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hub.delivery.lookup import read_table
from hub.delivery.relevance import relevant
from hub.delivery.table import publish
from hub.delivery.usage import open_usage
from hub.home.projects import locate
from hub.knowledge.embedding import TOKENIZER, load_embedder, read_tokenizer
from hub.knowledge.prepared_model import prompt_embedder
from hub.knowledge.vocabulary import Vocabulary, packed
from tests.support.chain import make_repo
from tests.support.delivery import Agent, add_note, context_of, ids_in, memory_of, reply_in, write_note

MONEY = "Store money as integer cents, never as floats"
PARAPHRASE = "which decimal type should hold a currency amount in dollars?"
CLOCK = "Freeze the clock in invoice tests"
ABOUT_CLOCK = "why is the invoice test failing at midnight?"
AWKWARD = [
    "[SEP]",
    "[MASK]x",
    "##",
    " ",
    "\0",
    "\u0301",
    "İ",
    "ß",
    "Σ",
    "测试",
    "한국",
    "unaffable",
    "x" * 101,
    "a " * 300,
]


def hook(agent, prompt):
    """Return the ids that a real hook process delivers, and the modules that it imports."""
    env = agent.env | {"PYTHONPROFILEIMPORTTIME": "1"}
    result = agent.chain.spawn("hook", "claude", stdin=agent.payload("prompt", prompt=prompt), env=env)
    modules = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    return ids_in(context_of(reply_in(result.stdout))), modules


def is_read(agent):
    return "hub.delivery.relevance" in hook(agent, "center the modal on Safari")[1]


def prepared_files(chain):
    return {file: file.read_bytes() for file in Path(chain.home.cache).glob("model-*")}


def scores(chain, prompt):
    with read_table(chain.home, locate(chain.home)) as table:
        return relevant(table, prompt)


def test_a_prompt_is_not_read_for_another_projects_rules(chain, agent, user_home):
    chain.run("memory", "init", cwd=make_repo(user_home / "blog"))
    add_note(chain, CLOCK, folder=memory_of(chain, "blog"))
    assert not is_read(agent)


def test_a_prompt_is_read_only_while_a_rule_is_left(chain, agent):
    first = add_note(chain, CLOCK)
    assert ids_in(agent.prompt(ABOUT_CLOCK)) == [first]
    assert not is_read(agent)

    second = add_note(chain, MONEY)
    assert is_read(agent)
    chain.run("mute", second)
    assert not is_read(agent)

    agent.send("compacted")
    assert ids_in(agent.prompt(ABOUT_CLOCK)) == [first]


def test_a_session_at_its_cap_still_gets_a_new_opening_rule(chain, agent):
    chain.run("config", "set", "delivery.maxPerSession", "1")
    first = add_note(chain, CLOCK)
    add_note(chain, MONEY)
    agent.start()
    assert ids_in(agent.prompt(ABOUT_CLOCK)) == [first]

    opening = add_note(chain, "Be brief", folder=memory_of(chain))
    delivered, modules = hook(agent, "store the money as cents")

    assert delivered == [opening]
    assert "hub.delivery.relevance" not in modules


def test_a_loaded_rule_counts_as_had_although_the_prompt_is_not_read(chain, project, agent):
    (project / "CLAUDE.md").write_text(f"- {CLOCK}\n")
    learning = add_note(chain, CLOCK, folder=memory_of(chain), paths=["tests/**"], line_in="CLAUDE.md")
    agent.start()

    delivered, modules = hook(agent, ABOUT_CLOCK)

    assert delivered == []
    assert modules.isdisjoint({"hub.delivery.relevance", "re"})
    with open_usage(chain.home) as usage:
        assert usage.was_delivered(learning, agent.session)


@pytest.fixture(scope="module")
def tokenizers(model_cache):
    whole = read_tokenizer(str(next(model_cache.rglob(TOKENIZER)).parent))
    return whole, Vocabulary(packed(whole)), sorted(whole.get_vocab())


@pytest.mark.model
@settings(max_examples=300)
@given(parts=st.lists(st.text() | st.sampled_from(AWKWARD) | st.integers(0, 30_521), max_size=12))
def test_the_pieces_in_a_text_cut_it_as_all_pieces_do(tokenizers, parts):
    whole, vocabulary, pieces = tokenizers
    text = "".join(pieces[part].removeprefix("##") if isinstance(part, int) else part for part in parts)

    ours, theirs = vocabulary.encode(text), whole.encode(text)

    assert (ours.ids, ours.tokens) == (theirs.ids, theirs.tokens)


@pytest.mark.model
def test_the_prepared_model_gives_the_published_ones_vectors(chain, with_model):
    add_note(chain, MONEY)
    publish(chain.home, vectors=True)
    texts = [MONEY, PARAPHRASE, "", "\ud800", f"{CLOCK}. " * 500, *AWKWARD]

    prepared, published = prompt_embedder(chain.home), load_embedder(chain.home)

    assert prepared is not published
    assert np.allclose(prepared.embed(texts), published.embed(texts), rtol=0, atol=1e-6)


@pytest.mark.model
@pytest.mark.parametrize("suffix", [".ort", ".vocabulary"])
def test_a_damaged_prepared_model_costs_no_rule_and_is_made_again(chain, project, with_model, suffix):
    learning = add_note(chain, MONEY)
    publish(chain.home, vectors=True)
    file = next(Path(chain.home.cache).glob(f"model-*{suffix}"))
    whole = file.read_bytes()
    middle = len(whole) // 2

    for damaged in (b"", whole[:middle]):
        file.unlink()
        file.write_bytes(damaged)
        assert hook(Agent(chain, project), PARAPHRASE)[0] == [learning]

    zeroed = whole[:middle] + bytes(4096) + whole[middle + 4096 :]
    file.write_bytes(zeroed)
    publish(chain.home, vectors=True)
    assert file.read_bytes() != zeroed
    assert hook(Agent(chain, project), PARAPHRASE)[0] == [learning]


@pytest.mark.model
def test_another_runtime_prepares_its_own_model_in_place_of_the_old(chain, with_model, monkeypatch):
    add_note(chain, MONEY)
    publish(chain.home, vectors=True)
    before = prepared_files(chain)
    monkeypatch.setattr("onnxruntime.__version__", "1.999.0")

    assert prompt_embedder(chain.home) is load_embedder(chain.home)
    publish(chain.home, vectors=True)

    assert len(prepared_files(chain)) == len(before) == 2
    assert before.keys().isdisjoint(prepared_files(chain))


@pytest.mark.model
def test_the_copy_of_the_vectors_changes_no_score_however_it_lags(chain, with_model, monkeypatch):
    monkeypatch.setattr("hub.delivery.rule_matrix._MOST_BEHIND", 5)
    ids = [write_note(chain.home.notes, f"Round the {n} currency amounts of ledger {n}") for n in range(60)]
    publish(chain.home, vectors=True)
    Path(chain.home.notes, f"{ids[0]}.md").unlink()
    write_note(chain.home.notes, MONEY, id=ids[1])
    publish(chain.home, vectors=True)
    add_note(chain, "Keep dollars in a decimal type")
    (copy,) = Path(chain.home.cache).glob("rules-*.vectors")
    whole = copy.read_bytes()
    with_copy = scores(chain, PARAPHRASE)

    for damaged in (b"", whole[:-1], bytes(len(whole))):
        copy.write_bytes(damaged)
        assert scores(chain, PARAPHRASE) == pytest.approx(with_copy)

    copy.write_bytes(whole)
    shutil.rmtree(chain.home.notes)
    clock = write_note(chain.home.notes, CLOCK)
    chain.run("reindex")  # the numbers start again
    assert Agent(chain, chain.user_home).prompt(PARAPHRASE) == ""
    assert ids_in(Agent(chain, chain.user_home).prompt(ABOUT_CLOCK)) == [clock]


@pytest.mark.parametrize("needed", [[], ["numpy._core.numerictypes"], ["numpy.lib._function_base_impl"]])
def test_numpy_works_after_a_lean_import_even_if_it_needed_what_was_left_out(needed):
    script = f"""
import json, os, sys
from hub.knowledge import lean_imports
lean_imports.UNUSED["numpy"] += tuple({needed})
lean_imports.is_allowed = True
lean_imports.import_lean()
was_lean = "numpy" in sys.modules and "numpy.linalg" not in sys.modules
import numpy as np
slope = np.polyfit([0, 1], [1, 3], 1)[0]
print(json.dumps([was_lean, round(slope), np.linalg.norm([3, 4]), "OPENBLAS_NUM_THREADS" in os.environ]))
"""
    environment = {name: value for name, value in os.environ.items() if name != "OPENBLAS_NUM_THREADS"}
    output = subprocess.check_output([sys.executable, "-c", script], env=environment)
    assert json.loads(output) == [not needed, 2, 5, False]


def test_a_process_that_is_no_hook_gets_numpy_whole():
    script = "from hub.knowledge.lean_imports import import_lean; import_lean(); import numpy; print(numpy.linalg)"
    assert b"linalg/__init__.py" in subprocess.check_output([sys.executable, "-c", script])
