"""Asking about a batch of turns: what is sent, which replies are answers, and the cause of each failure."""

import json

import pytest

from hub.llm.asking import ask, is_resting
from hub.llm.models import ModelFailed, describe, named_model

ITEM = {"type": "object", "properties": {"rule": {"type": "string"}}, "required": ["rule"]}
SCHEMA = {"type": "object", "properties": {"lessons": {"type": "array", "items": ITEM}}, "required": ["lessons"]}
LESSONS = [{"rule": "Close </think> tags", "paths": []}, {"rule": "Use pnpm", "paths": ["web/**"]}]
WHOLE = json.dumps({"lessons": LESSONS})
SECRET = "ghp_" + "a1B2c3D4e5" * 4


def completion(finish="stop", usage=None, **message):
    return 200, json.dumps({"choices": [{"message": message, "finish_reason": finish}], "usage": usage})


def error(status, message, /, **fields):
    return status, json.dumps({"error": {"message": message, **fields}})


@pytest.fixture
def asked(chain, endpoint):
    def asked(reply, material=None):
        endpoint.replies = [reply]
        model = named_model(chain.home, "findLessons", endpoint.url)
        return ask(chain.home, model, "Find lessons.", material or {"turns": ["a"]}, SCHEMA, loose=True)["lessons"]

    return asked


@pytest.fixture
def failed(asked):
    def failed(*arguments):
        with pytest.raises(ModelFailed) as failure:
            asked(*arguments)
        return failure.value

    return failed


def test_nested_material_is_masked_bounded_and_sent_one_item_to_a_line(asked, endpoint):
    asked(WHOLE, {"turns": [{"n": 1, "user": f"use {SECRET}"}, {"n": 2, "user": "é" * 13_000}], "rules": []})
    assert endpoint.requests[0]["messages"][1]["content"].split("\n") == [
        '{"turns":[',
        '{"n":1,"user":"use [REDACTED]"},',
        '{"n":2,"user":"' + "é" * 11_999 + '…"}',
        '],"rules":[]}',
    ]


def test_an_answer_is_found_wherever_it_was_put(asked):
    for reply in (
        WHOLE,
        json.dumps(LESSONS),
        f'Turn [3] has two {{of them}}:\n```json\n{WHOLE}\n```\nOtherwise I would say {{"lessons": []}}.',
        f'<think>{{"lessons": [</think>{WHOLE}',
        f'Perhaps {{"lessons": [\n</think>\n\n{WHOLE}',
        completion(content=[{"type": "thinking", "thinking": "{"}, {"type": "text", "text": WHOLE[:9]}, WHOLE[9:]]),
        completion(content=None, reasoning_content=WHOLE),
        completion(content="", reasoning=f"So the answer is:\n```json\n{WHOLE}\n```"),
        completion(content=[{"type": "thinking", "thinking": [{"type": "text", "text": WHOLE}]}]),
        completion("length", content=WHOLE + "\n" * 50),
    ):
        assert asked(reply) == LESSONS, reply


def test_no_lessons_is_an_answer_and_a_bad_item_loses_no_other(asked):
    assert asked('{"lessons": []}') == asked("[]") == asked("```json\n[]\n```") == []
    assert asked({"lessons": [7, *LESSONS]}) == [7, *LESSONS]


@pytest.mark.parametrize("whole", [json.dumps({"lessons": [{"lessons": []}, *LESSONS]}), json.dumps(LESSONS)])
def test_no_beginning_of_an_answer_is_taken_for_the_whole(failed, whole):
    assert {failed(whole[:length]).code for length in range(1, len(whole), 3)} == {"too_long"}


def test_a_failure_has_its_real_cause_and_is_not_sent_again(failed, endpoint):
    billing = "You exceeded your current quota, please check your plan and billing details."
    for reply, code, words in (
        ("- [ ] nothing to add", "bad_json", "not valid JSON"),
        ("{'lessons': [], 'more': 'cut", "bad_json", "not valid JSON"),
        ({"lessons": "none"}, "bad_json", "schema"),
        (LESSONS[1], "bad_json", "'lessons' is a required"),
        (completion(content=None), "bad_json", "empty"),
        (completion(content=None, reasoning='I might say {"lessons": []}. Let me see'), "bad_json", "thought"),
        (completion(content=None, refusal="I cannot help"), "refused", "I cannot help"),
        (completion("content_filter", content=""), "refused", "declined"),
        (completion("length", content=None, reasoning_content="Hm"), "too_long", "cut off"),
        ('<think>{"lessons": []}', "too_long", "cut off"),
        (error(400, "Your input is large", code="context_length_exceeded"), "too_long", "Your input"),
        (error(400, "prompt is too long: 210000 tokens > 200000 maximum"), "too_long", "210000"),
        (error(400, "the request exceeds the available context size"), "too_long", "context size"),
        ((400, '{"object": "error", "message": "maximum context length is 4096 tokens"}'), "too_long", "4096"),
        ((413, "<html>"), "too_long", "this much text"),
        (error(429, "Request too large for gpt on tokens per min"), "too_long", "per min"),
        (error(429, billing, code="insufficient_quota"), "no_credit", "balance"),
        (error(429, billing, status="RESOURCE_EXHAUSTED"), "rate_limited", "rate limit"),
        (error(400, "Your credit balance is too low"), "no_credit", "balance"),
        (error(402, "Pay up"), "no_credit", "Pay up"),
        (error(200, "Slow down", code=429), "rate_limited", "Slow down"),
        (error(200, "No auth", code=401), "no_login", "No auth"),
        ((200, '{"error": "model is not loaded"}'), "model_error", "not loaded"),
        ((200, '{"choices": [{"message": {"content": "[]"}, "error": {"message": "Lost"}}]}'), "model_error", "Lost"),
    ):
        endpoint.requests.clear()
        failure = failed(reply)
        assert (failure.code, len(endpoint.requests)) == (code, 1), reply
        assert words in failure.cause, reply


def test_a_server_that_silently_drops_text_is_noticed(chain, endpoint, asked, failed):
    batch = {"turns": ["word " * 2000] * 10}
    assert asked(completion(content=WHOLE, usage={"prompt_tokens": 20_000}), batch) == LESSONS
    assert failed(completion(content=WHOLE, usage={"prompt_tokens": 4096}), batch).code == "too_long"
    assert not is_resting(chain.home, named_model(chain.home, "findLessons", endpoint.url))


def test_retry_after_is_passed_on(failed, monkeypatch):
    monkeypatch.setenv("CHAIN_NOW", "2026-03-02T09:00:00Z")
    for status, header, seconds in (
        (429, "7", 7),
        (529, "0.5", 0.5),
        (503, "Mon, 02 Mar 2026 09:01:00 GMT", 60),
        (429, "soon", None),
        (429, "nan", None),
    ):
        assert failed((status, "", {"Retry-After": header})).retry_after == seconds


def test_a_named_model_keeps_what_belongs_to_it(chain, configure, programs, monkeypatch):
    usual, other = "http://127.0.0.1:1/v1", "http://127.0.0.1:2/v1"
    configure("findLessons", model="qwen3", baseUrl=usual, apiKeyEnv="MY_KEY", thinkingLevel="low")
    monkeypatch.setenv("MY_KEY", "k-1")
    (programs / "claude").touch(0o755)
    for spec, words, key in (
        ("claude:haiku", "claude:haiku, through `claude`", None),
        ("llama3:8b", f"llama3:8b, at {usual}", "MY_KEY"),
        (usual + "/", f"qwen3, at {usual}", "MY_KEY"),
        (other, f"qwen3, at {other}", None),
    ):
        model = named_model(chain.home, "findLessons", spec)
        assert (describe(model), model.key_variable, model.thinking_level) == (words, key, "low")
    assert f"qwen3, at {usual}" in chain.run("doctor").stdout


def test_a_named_model_that_nothing_reaches_points_at_the_flag(chain):
    for spec in ("codex", "ftp://127.0.0.1/v1", " "):
        with pytest.raises(ModelFailed, match="--with"):
            describe(named_model(chain.home, "findLessons", spec))
