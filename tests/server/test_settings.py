"""Settings, on the page and by command: a wrong value is reported and kept, and a key is never stored or shown."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.chain import make_repo
from tests.support.server import api_client, form_in, submit, values_of

VARIABLE = "modelOverrides.draftRule.apiKeyEnv"
KEYS = ["sk-proj-" + "aB3dE6" * 8, "gsk_" + "x7Kq" * 13, "q8Zr" * 8, "Q8ZR" * 5]


def save(api, part, typed=()):
    return submit(api, form_in(api.get("/settings"), f"#{part}"), typed)


def write(chain, values):
    file = Path(chain.home.settings)
    file.write_text(json.dumps(values))
    return file


@pytest.mark.parametrize(
    "wrong",
    [{"modelOverrides": {"draftRule": "ollama/llama3"}}, {"modelOverrides.draftRule": ["x"]}, {"delivery": 7}],
)
def test_a_plain_value_in_place_of_a_group_is_reported_and_kept(chain, api, wrong):
    opened_earlier = form_in(api.get("/settings"), "#models")
    file = write(chain, wrong)

    assert "must be an object" in api.get("/settings").text
    assert submit(api, opened_earlier, {"modelOverrides.draftRule.model": "other"}).status_code == 409
    assert json.loads(file.read_text()) == wrong


def test_saving_empty_fields_adds_nothing_to_the_file(chain, api):
    file = write(chain, {"mine": 1})
    save(api, "models")
    assert json.loads(file.read_text()) == {"mine": 1}


def test_a_budget_that_cannot_be_used_is_told_its_limit(chain, api):
    assert "At most 7,000 are used" in api.get("/settings").text
    assert (
        "Saved. A session still starts with 7,000" in save(api, "delivery", {"delivery.sessionStartBytes": 20000}).text
    )
    assert "It is in effect now" in save(api, "delivery", {"delivery.sessionStartBytes": 7000}).text
    assert "7,000 bytes at most" in chain.run("config", "set", "delivery.sessionStartBytes", "7001").stderr


def test_a_key_is_refused_and_never_repeated(chain, api):
    for key in KEYS:
        refused = save(api, "models", {VARIABLE: key, "prompt": "Be brief"})
        form = form_in(refused, "#models")
        assert form.select_one("[aria-invalid]")["name"] == VARIABLE
        assert values_of(form)["prompt"] == "Be brief" and "This takes a variable's name" in form.text
        by_api = api.patch("/api/settings", json={VARIABLE: key})
        assert (refused.status_code, by_api.status_code) == (400, 400)
        assert key not in refused.text + by_api.text + Path(chain.home.settings).read_text()
    assert KEYS[0] not in chain.run("config", "set", VARIABLE, KEYS[0], status=1).stderr


def test_a_variables_name_is_taken_as_people_write_it(api):
    for name in ("OPENAI_API_KEY", "$MY_KEY", " llama3_key ", "AZURE_OPENAI_GPT4O_PRODUCTION_KEY_2"):
        assert api.patch("/api/settings", json={VARIABLE: name}).json()["settings"][VARIABLE] == name.strip()


def test_a_key_that_was_stored_earlier_is_hidden_and_save_removes_it(chain, api):
    file = write(chain, {VARIABLE: KEYS[0], "delivery.maxPerCall": 7})

    shown = api.get("/settings").text
    settings = api.get("/api/settings")
    assert "may be a key" in shown and KEYS[0] not in shown + settings.text
    assert settings.json()["settings"]["delivery.maxPerCall"] == 7
    assert "Revoke that key" in chain.run("validate").stdout

    save(api, "models")
    assert KEYS[0] not in file.read_text()


def test_a_prompt_is_any_text_and_says_that_it_replaces_the_built_in_one(api):
    prompt = "Be brief 👩‍💻\n\tبه‌زودی"
    saved = save(api, "models", {"prompt": prompt})
    assert values_of(form_in(saved, "#models"))["prompt"] == prompt
    assert "replace the built-in instructions" in saved.text
    assert "control characters" in save(api, "models", {"prompt": "Be \x1b[2J brief"}).text


@pytest.mark.parametrize(("answer", "projects"), [("same", 1), ("other", 2)])
def test_a_doubt_about_the_checkout_is_answered_with_a_button(chain, user_home, answer, projects):
    shop = make_repo(user_home / "shop", remote="git@git.example.com:acme/shop.git")
    chain.run("memory", "init", cwd=shop)
    shutil.rmtree(shop)
    make_repo(shop, remote="git@git.example.com:other/store.git")

    with api_client(chain, shop) as api:
        asked, in_another_tab = api.get("/settings"), api.get("/settings")
        assert "This may be the project shop" in asked.text and "chain memory" not in asked.text
        answered = submit(api, form_in(asked, "#doubt"), {"answer": answer})
        assert "is linked as" in answered.text and "This may be" not in answered.text
        assert "answered already" in submit(api, form_in(in_another_tab, "#doubt"), {"answer": "same"}).text

    assert len(chain.json("memory", "list")) == projects
