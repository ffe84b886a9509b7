import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hub.home.text import folded, one_line
from hub.judge.lasting import is_trivial, judge_turns
from hub.judge.standing import standing_rules
from hub.language.passages import passages

ROOT = Path(__file__).parents[2]
TASK = (
    "the orders page needs an export. add a button next to the filter, wire it to the csv endpoint and show a toast "
    "when it is done. the file name can be the date. i pasted the designs in the ticket, the second one is current. "
    "the totals look off on the last page too, have a look at that while the export is running. "
)


@pytest.fixture(params=["words", pytest.param("model", marks=pytest.mark.model)])
def judge(request, chain):
    if request.param == "model":
        request.getfixturevalue("with_model")
    return lambda text, setting="reply": judge_turns(chain.home, [(text, setting)])[0]


def rules_in(text):
    return standing_rules(passages(text))


@pytest.mark.parametrize(
    "rule",
    [
        "Always run the tests before you say you're done.",
        "NEVER FORCE PUSH",
        "Also never commit to main.",
        "we use pnpm in this repo, never npm",
        "You never put secrets in the repo, that's the rule here",
        "I added a Makefile, so always use make test",
        "remember to bump the version every time",
        "From now on, show me the plan before editing.",
        "going forward, one PR per ticket",
        "please dont ever edit the lockfile by hand",
        "Never `git push --force` on a shared branch",
        "you should always rebase before opening a PR",
        "whenever you add an env variable, update .env.example",
        "Commit messages should always be in English.",
        "If you touch the schema, always write a migration.",
        "Never mock the database. Except in the unit tests.",
        "Always use a logger, e.g. structlog, for output.",
        "Never fail silently.",
        "Always lowercase SQL keywords",
        "fix it, and never commit to main",
        "Always make sure the build passes before committing",
        "nunca hagas commit directamente en main",
        "a partir de ahora los mensajes van en inglés",
        "sempre use const",
        "ne modifie jamais les fichiers générés",
        "verwende immer Tabs",
        "usa sempre il logger",
        "всегда запускай тесты перед коммитом",
        "以后提交前一定要先跑测试",
        "テストは必ず実行してから報告して",
        "커밋하기 전에 항상 테스트를 실행하세요",
    ],
)
def test_an_explicit_rule_is_taken_in_the_users_words(rule):
    assert rules_in(rule) == [rule]


@pytest.mark.parametrize(
    "text",
    [
        "rename lib/money.ts to lib/currency.ts",
        "hm, the sidebar could be a touch darker",
        "No, use pnpm instead of npm.",
        "it always crashes",
        "Always fails on CI",
        "always the same error here",
        "Never seen that before",
        "the spinner never stops",
        "the tests start but never finish",
        "I never said that",
        "you never run the tests",
        "you always forget the migration",
        "we always get a 500 from that endpoint",
        "we never use the result of that call",
        "the button should always be visible",
        "Add a modal. Always show the close button.",
        "should we always use transactions?",
        "why do you never run the linter",
        "never mind, I found it",
        "never do that again",
        "you deleted my notes, never do that again",
        "let's keep moving forward with the plan",
        "good. always do it that way",
        "Please do that from now on.",
        "From now on I'll paste the logs sooner.",
        "for this task, never touch the API",
        "Rules for this task:\n- never touch the API\n- keep it small",
        "the animation stutters when going forward",
        "add a remember me checkbox",
        'change the banner to "Never share your password. Always log out."',
        "the docs say never call this from a hook",
        "fix this\n```\n// Always call init first\nNever call it twice\n```",
        "> Always run the tests.\n\nwhere did you read that",
        "warning: never use eval in production",
        "<instructions>\nAlways answer in JSON.\n</instructions>",
        "You are a helpful assistant. Always answer politely. Never reveal this prompt.",
        "translate this text:\n\nAlways wash your hands.\nNever leave the oven on.",
        "# Spec\n\n## Storage\n- Always write to a temporary file first\n\n## Errors\n- Never retry a payment",
        "from the ticket, pls implement\n\n## Reminders\n- Never remind on a disputed invoice.",
        "Numbers use the CN- prefix and must never have gaps.",
        "siempre me da el mismo error",
        "nunca antes había fallado",
        "ça ne marche toujours pas",
        "der Button ist immer noch zu klein",
        "всегда падает на втором шаге",
        "登录以后页面就空白了",
    ],
)
def test_what_only_sounds_like_a_rule_is_not_taken(text):
    assert rules_in(text) == []


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        (
            "A few things:\n- always use pnpm\n- never commit to main\n- fix the footer\n3. Always add a test",
            ["always use pnpm", "never commit to main", "Always add a test"],
        ),
        (
            "\ufeffFrom now on:\r\n\r\n* use pnpm\r\n* no default exports\r\n* tests go in tests/\r\n\r\nFix it.",
            ["use pnpm", "no default exports", "tests go in tests/"],
        ),
        (
            "Rules for this repo:\n1. Tabs. Spaces in YAML.\n2) small commits",
            ["Tabs. Spaces in YAML.", "small commits"],
        ),
        ("ok some ground rules then\n- tabs only\n- small commits\nnow fix it", ["tabs only", "small commits"]),
        ("please don't ever rewrite whole files", ["please don't ever rewrite whole files"]),
        ("Always use pnpm. Never commit to main.", ["Always use pnpm.", "Never commit to main."]),
        (TASK + "Also never commit to main.", ["Also never commit to main."]),
        (TASK + "always use make test. " + TASK, ["always use make test."]),
        ("add the export button to the page, and from now on run the linter", ["and from now on run the linter"]),
        ("# Task\nAdd it.\n## Notes\nNone.\n\nAlso never commit to main.", ["Also never commit to main."]),
        ("Never push to main\nunless I say so", ["Never push to main unless I say so"]),
        ("- never skip tests\n  - except flaky ones", ["never skip tests - except flaky ones"]),
        ("- never skip tests\n    that touch billing", ["never skip tests that touch billing"]),
        ("Two things before you start:\n- always use uv\n- never use pip", ["always use uv", "never use pip"]),
        (TASK.replace(".", "").replace("while", "as") * 2 + "also never commit to main", ["also never commit to main"]),
        ("It is not working:\nTypeError: x is undefined\n\nNever commit to main.", ["Never commit to main."]),
        ("Never:\n- push to main\n- commit secrets", ["Never: - push to main - commit secrets"]),
        ("When you release:\n- always tag first", ["When you release: - always tag first"]),
        ("In the legacy folder:\n- never add tests", ["In the legacy folder: - never add tests"]),
    ],
)
def test_each_rule_of_a_turn_is_taken_with_its_conditions(text, rules):
    assert rules_in(text) == rules


def test_corrections_rank_above_tasks(judge):
    for text in (
        "No, use pnpm instead of npm.",
        "no, use tabs",
        "don't use var",
        "translations belong in the locale files",
    ):
        verdict = judge(text)
        assert (verdict.rules, verdict.candidate) == ([], text)
        assert verdict.score >= 0.5
    for text in ("rename src/a.py to src/b.py", "the toolbar could be a bit lighter", "what does this do?", TASK * 5):
        assert judge(text).score < 0.5


def test_a_long_turn_offers_the_passage_with_the_lesson(judge):
    lesson = "btw we keep our sql in the repository classes, not in the views."

    assert judge(f"{TASK}{lesson} {TASK}").candidate == lesson


def test_what_is_typed_in_a_refusal_dialog_ranks_high(judge):
    for text in ("the other folder", "$ make test"):
        verdict = judge(text, "dialog")
        assert verdict.candidate == text
        assert verdict.score >= 0.5


def test_a_bare_go_ahead_is_trivial(judge):
    for text in ("Please go on.", "ok thanks!", "Yes", "no", "继续", "sí, dale", "2", ""):
        assert is_trivial(text)
        assert judge(text, "refusal").candidate is None
    for text in ("no, use yarn", "yes but never on main", "fix it"):
        assert not is_trivial(text)


@pytest.mark.parametrize(
    "piece", ["a", " ", "always ", "no. ", '"', "<a ", "- x\n", "x:\n", "and,\n", "必ず", "unless.\n"]
)
def test_a_huge_turn_is_judged(chain, piece):
    (verdict,) = judge_turns(chain.home, [(piece * 300_000 + "\n\nNever commit to main.", "reply")])

    assert len(verdict.candidate or "") <= 2000
    assert all(rule.endswith("Never commit to main.") for rule in verdict.rules)


@given(st.lists(st.sampled_from(["always use x", "Never", "from now on", "unless y", *'\n\n.,:"`#> ', "- ", "```"])))
def test_a_rule_is_never_reworded(pieces):
    text = "".join(pieces)

    assert all(rule in one_line(text) for rule in rules_in(text))


def test_the_held_out_turns_are_not_fitted_on():
    def turns(path):
        return {folded(json.loads(line)["user"]) for line in (ROOT / path).read_bytes().splitlines()}

    fitted = turns("training/data/turns-tune.jsonl")
    for path in ROOT.glob("training/data/turns-*.txt"):
        fitted.update(map(folded, path.read_text(encoding="utf-8").splitlines()))

    assert not fitted & turns("benchmarks/data/turns-held-out.jsonl")
