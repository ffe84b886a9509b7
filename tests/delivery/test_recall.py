import shutil
from pathlib import Path

import pytest

from hub.delivery.usage import open_usage
from tests.support.delivery import Agent, add_note, ids_in, memory_of, write_note

RULES = ("Freeze the clock in invoice tests", "Use pnpm, never npm", "Store money as integer cents, never as floats")
UNRELATED = (
    "Center the modal on Safari",
    "thanks, carry on",
    "Use a bigger font",
    "ok, never use that",
    "?!",
    'NOT a:b "',
)


def recalled(chain, *args, **options):
    return [row["id"] for row in chain.json("recall", *args, **options)]


@pytest.mark.parametrize("count", [1, 3])
def test_a_newcomers_few_rules_on_words_alone(chain, count):
    ids = [add_note(chain, rule) for rule in RULES[:count]]

    result = chain.run("recall", "--prompt", "why is the invoice test failing at midnight?")

    assert ids_in(result.stdout) == ids[:1]
    assert "words alone" in result.stderr
    assert [prompt for prompt in UNRELATED if recalled(chain, "--prompt", prompt)] == []


@pytest.mark.model
def test_meaning_finds_a_rule_that_shares_no_word_even_before_it_is_embedded(chain, project, with_model):
    ids = [add_note(chain, rule) for rule in RULES]
    prompt = "which decimal type should hold a currency amount in dollars?"

    assert ids_in(Agent(chain, project).prompt(prompt)) == ids[2:]
    assert recalled(chain, "--prompt", prompt) == ids[2:]
    assert ids_in(Agent(chain, project).prompt(prompt)) == ids[2:]
    assert [prompt for prompt in UNRELATED if Agent(chain, project).prompt(prompt)] == []


def test_the_request_at_the_end_of_a_long_paste(chain, agent):
    learning = add_note(chain, RULES[0])
    paste = "\n".join(f"worker{n} restarted node{n} after signal {n}" for n in range(2000))
    assert ids_in(agent.prompt(f"{paste}\nPlease repair the invoice tests.")) == [learning]


@pytest.mark.parametrize(
    ("scope", "prompt", "near_miss"),
    [
        ({"paths": ["db/migrations/**"]}, "Look at db/migrations/0042.sql, please", "Look at db/seeds.sql"),
        ({"paths": ["shop/models.py"]}, "what is in `models.py`?", "what is in views.py?"),
        ({"paths": ["billing/api/**"]}, "tidy billing/api.", "tidy this and/or that"),
        ({"symbols": ["charge_card"]}, "rename charge_card()", "rename discard"),
        ({"commands": ["make deploy"]}, "run make deploy for me", "make it so"),
        ({"tags": ("feature-flags",)}, "How do Feature Flags look in the admin area of our shop?", "How do I look?"),
    ],
)
def test_what_a_prompt_names(chain, project, scope, prompt, near_miss):
    learning = add_note(chain, "Ask Operations beforehand", **scope)
    assert ids_in(Agent(chain, project).prompt(prompt)) == [learning]
    assert Agent(chain, project).prompt(near_miss) == ""


def test_a_prompt_without_spaces(chain, agent):
    learning = add_note(chain, "提交前运行pytest测试")
    assert ids_in(agent.prompt("提交前要运行测试吗")) == [learning]


def test_geminis_echo_of_injected_text_is_no_prompt(chain, project):
    add_note(chain, RULES[0])
    assert Agent(chain, project, "gemini").prompt(f"<hook_context>{RULES[0]}</hook_context>\n\nhello") == ""


def test_recall_reads_the_files_as_they_are_now(chain, project):
    (project / "web").mkdir()
    (project / "web" / "a.ts").touch()
    by_path = write_note(memory_of(chain), "Mind the web", paths=["web/*.ts"])
    by_tag = write_note(memory_of(chain), "Mind the tag", tags=("Billing",))
    guard = write_note(chain.home.notes, "Use pnpm", commands=["npm install"], enforce="block")

    assert recalled(chain, "--path", "a.ts", cwd=project / "web") == [by_path]
    assert recalled(chain, "--path", project / "web/a.ts", "--tag", "billing", cwd=project) == [by_path, by_tag]
    assert recalled(chain, "--tag", "billing") == []
    assert recalled(chain, cwd=project) == [by_tag]
    assert f"[{guard}] (guard" in chain.run("recall", "--command", "npm install x").stdout
    assert chain.run("recall", "--path", "other.py", cwd=project).stdout == ""


def test_a_session_is_shared_with_the_hooks_and_only_it_is_counted(chain, project, agent):
    learning = add_note(chain, "Mind it", paths=["a.py"])

    assert recalled(chain, "--path", "a.py", cwd=project) == [learning]
    assert recalled(chain, "--path", "a.py", "--session", agent.session, cwd=project) == [learning]
    assert recalled(chain, "--path", "a.py", "--session", agent.session, cwd=project) == []
    assert agent.shell("cat a.py") == ""
    with open_usage(chain.home) as usage:
        assert usage.tally(learning).delivered == 1


def test_recall_works_where_neither_cache_nor_state_can_be_written(chain):
    learning = add_note(chain, RULES[0])
    for folder in (chain.home.cache, chain.home.state):
        shutil.rmtree(folder, ignore_errors=True)
        Path(folder).write_text("")
    assert recalled(chain, "--prompt", "invoice tests", "--session", "s") == [learning]


def test_two_sources_may_use_one_id(chain, project, agent, user_home):
    for name in "ab":
        write_note(user_home / name, f"From {name}", id="L-0007", paths=["a.py"])
        chain.run("source", "add", user_home / name, "--push")
    assert sorted(ids_in(agent.shell("cat a.py"))) == ["a:L-0007", "b:L-0007"]
    chain.run("mute", "a:L-0007")
    assert ids_in(Agent(chain, project).shell("cat a.py")) == ["b:L-0007"]
