"""What formatters and people do to Chain's lines and notes."""

import errno
import json
import os
import re
import stat
from contextlib import suppress

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from hub.home import in_place
from hub.knowledge import bullets
from hub.knowledge.events import event_line
from hub.knowledge.generated import generated_notice
from hub.knowledge.invisible import visible
from hub.pipeline.write import steps
from hub.pipeline.write.places import Surroundings
from tests.support.chain import snapshot

RULE = "Keep *all* amounts in minor_units & never <5"
FORMATTED = [
    "- Keep *all* amounts in\n  minor_units & never <5 <!-- ID -->",
    "* Keep _all_ amounts in minor\\_units &amp; never \\<5 <!-- ID -->",
    "12) Keep *all* amounts\n    in minor_units & never <5\n    <!-- ID -->",
    "+   Keep *all* amounts in minor_units & never <5\n\n    <!-- ID -->",
    "- Keep *all* amounts in\nminor_units & never <5\n<!-- ID -->",
    "- Keep *all* amounts in minor_units & never <5\n\n<!-- ID -->",
    "- Keep *all* amounts in minor_units & never <5 <!--\n  ID -->",
]
EDITED = [
    f"- {RULE} except in the yen ledger <!-- ID -->",
    f"- {RULE} <!-- ID --> except in the yen ledger",
    f"- {RULE} <!-- ID -->\n  Except in the yen ledger.",
    f"- {RULE} <!-- ID -->\n  - except in the yen ledger",
    f"- {RULE} <!-- ID -->\n\n\tExcept in the yen ledger.",
    f"- {RULE} <!-- ID -->\n  ```\n  # except in the yen ledger\n  ```",
    f"- {RULE}\n  - except in the yen ledger <!-- ID -->",
]


@pytest.mark.parametrize("eol", ["\n", "\r\n", "\r"], ids=repr)
@pytest.mark.parametrize("item", FORMATTED)
def test_a_formatted_item_is_no_edit_and_goes_whole(item, eol):
    text = f"# A\n\n- Mine\n{item}\n- Mine too\n  and more\n".replace("ID", "L-1").replace("\n", eol)
    removal = steps.RemoveLine("", bullets.bullet_for(RULE, "L-1"), "L-1")
    assert removal.loses(text) is None
    assert removal.take(text) == "# A\n\n- Mine\n- Mine too\n  and more\n".replace("\n", eol)


@pytest.mark.parametrize("item", EDITED)
def test_words_added_to_an_item_are_an_edit(item):
    removal = steps.RemoveLine("", bullets.bullet_for(RULE, "L-1"), "L-1")
    assert "yen ledger" in removal.loses(f"- Mine\n{item}\n".replace("ID", "L-1"))


@pytest.mark.parametrize("below", ["   ```\n\nnever closed\n", "  ## Next\n", "\n  <!-- BEGIN -->\n", "  </details>\n"])
def test_an_indented_block_that_was_there_before_is_no_part_of_the_item(below):
    assert bullets.find_line(f"- Rule <!-- L-1 -->\n{below}", "L-1").text == "- Rule <!-- L-1 -->"


def test_a_copy_in_an_example_is_not_the_line():
    text = "```\n- Rule <!-- L-1 -->\n```\n\n- Rule <!-- L-1 -->\n"
    assert steps.RemoveLine("", "- Rule <!-- L-1 -->", "L-1").take(text) == "```\n- Rule <!-- L-1 -->\n```\n\n"


def test_a_wrapped_line_is_retired_whole_and_comes_back_as_it_was(chain, repo):
    learned = chain.learn(RULE, cwd=repo)
    file = repo / "AGENTS.md"
    file.write_text(wrapped := f"# API\n\n1. Mine\n{FORMATTED[2]}".replace("ID", learned["learning_id"]))
    assert chain.json("validate", cwd=repo) == []

    retired = chain.json("retire", learned["learning_id"], cwd=repo)
    assert file.read_text() == "# API\n\n1. Mine\n"
    chain.run("undo", retired["id"], cwd=repo)
    assert file.read_text() == wrapped

    note = repo / f".chain-hub/learnings/{learned['learning_id']}.md"
    note.write_text(note.read_text().replace("\n\nKeep *all* amounts ", "\n\nKeep _all_ amounts\n"))
    chain.run("undo", learned["id"], cwd=repo)
    assert (file.read_text(), note.exists()) == ("# API\n\n1. Mine\n", False)


def test_an_edited_line_is_retired_or_replaced_only_by_force(chain, repo):
    learning_id = chain.learn(RULE, cwd=repo)["learning_id"]
    file = repo / "AGENTS.md"
    file.write_text(edited := file.read_text() + "  - except in the yen ledger\n")
    other = chain.propose("Keep amounts as decimals", cwd=repo)

    for command in (("retire", learning_id), ("approve", other["id"], "--confirm", "--apply", "--update", learning_id)):
        refusal = chain.run(*command, cwd=repo, status=1).stderr
        assert ("yen ledger" in refusal, "--force" in refusal, file.read_text()) == (True, True, edited)
    update = chain.json("edit", learning_id, "--summary", "Keep amounts in cents", cwd=repo)
    assert "yen ledger" in " ".join(update["warnings"])

    retired = chain.json("retire", learning_id, "--force", cwd=repo)
    assert "yen" not in file.read_text()
    assert "yen ledger" in (repo / f".chain-hub/learnings/{learning_id}.md").read_text()
    chain.run("undo", retired["id"], cwd=repo)
    assert file.read_text() == edited


@given(st.lists(st.sampled_from(["- Rule\n", "- Rule", "\n", "\r\n", "Text. ", "x" * 190]), min_size=1), st.data())
def test_any_cut_is_made_once_and_put_back_byte_for_byte(pieces, data):
    number = data.draw(st.integers(0, len(pieces) - 1))
    above, piece, below = f"# A{''.join(pieces[:number])}"[-1000:], "- Mine\n", "".join(pieces[number:])
    text = above + piece + below
    around = Surroundings.of(text, len(above), len(above) + len(piece))
    cut = steps.Cut("", piece, around.above, around.below)
    assert cut.take(text) == cut.take(cut.take(text)) == above + below
    if "x" not in text:  # a place among repeats of one long line is anyone's guess
        assert cut.opposite().take(above + below) == cut.opposite().take(text) == text


def test_a_file_with_carriage_returns_alone_gets_one_heading(chain, repo):
    file = repo / "AGENTS.md"
    file.write_bytes(original := b"# API\r\r```\r## Agent Learnings\r```\r\r## Agent Learnings\r\r- Mine\r\r## End\r")
    learned = chain.learn("Version every route", cwd=repo)
    line = f"- Version every route <!-- {learned['learning_id']} -->\r".encode()
    assert file.read_bytes() == original.replace(b"- Mine\r", b"- Mine\r" + line)
    chain.run("undo", learned["id"], cwd=repo)
    assert file.read_bytes() == original


def test_nothing_is_written_invisibly(chain, repo):
    hidden = "\x1b\u202e\u2066\u200b\xad\u3164\ufe0f\U000e0041\U000e0100\x9b"
    flags = ("--tag", f"a{hidden}b", "--evidence", f"see{hidden}this")
    chain.learn(f"Version `every{hidden}route`", *flags, cwd=repo)
    chain.learn(f"Keep{hidden} it short", "--path", f"do{hidden}cs\\/**", "--symbol", f"a{hidden}", cwd=repo)
    chain.learn(f"Freeze{hidden} the clock", "--details", f"At{hidden} midnight")

    written = snapshot(repo, [".git/"]) | snapshot(chain.root / "learnings/notes") | snapshot(chain.root / "rules")
    for name, data in written.items():
        assert not set(hidden) & set(data.decode()), name
    assert len(chain.json("learnings", cwd=repo)) == 3
    assert chain.json("validate", cwd=repo) == []
    line = event_line({"task": hidden})
    assert (line.isascii(), json.loads(line)) == (True, {"task": hidden})


@pytest.mark.parametrize(
    "text",
    [
        "\U0001f469\U0001f3fd\u200d\U0001f4bb \u2764\ufe0f\u200d\U0001f525 1\ufe0f\u20e3",
        "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
        "\u0645\u06cc\u200c\u062e\u0648\u0627\u0647\u0645 PDF\u200c\u0647\u0627",
        "\u0915\u094d\u200d\u0937 \u0d05\u0d35\u0d28\u0d4d\u200d \u0dc1\u0dca\u200d\u0dbb\u0dd3 \u845b\U000e0100",
    ],
    ids=["emoji", "flag", "Persian", "Indic and Japanese"],
)
def test_joiners_that_spell_a_word_survive(text):
    assert visible(text) == text
    assert visible(f"{text} a\u200db") == f"{text} a\\u200db"


def test_a_sidecar_is_three_lines_that_other_tools_read(chain, repo):
    chain.learn("Use `pnpm install`, never npm: it's [slow], {really} # so", cwd=repo)
    [sidecar] = repo.glob(".chain-hub/learnings/*.entities.yaml")
    document = yaml.safe_load(sidecar.read_text())
    names = {entity["name"] for entity in document["entities"]}
    assert (sidecar.read_text().count("\n"), "pnpm install" in names) == (3, True)
    assert all(edge["target"] in names and type(edge["strength"]) is int for edge in document["relationships"])


def test_a_hard_link_stays_one_file(chain, repo):
    os.link(repo / "AGENTS.md", repo / "CLAUDE.md")
    before = snapshot(repo)
    proposal = chain.propose("Version every route", cwd=repo)
    assert proposal["warnings"] == []
    chain.run("approve", proposal["id"], "--confirm", "--apply", cwd=repo)
    assert "Version every route" in (repo / "CLAUDE.md").read_text()
    chain.run("undo", proposal["id"], cwd=repo)
    assert (snapshot(repo), (repo / "AGENTS.md").samefile(repo / "CLAUDE.md")) == (before, True)


@pytest.mark.parametrize("may_give_away", [True, False])
def test_owner_mode_and_attributes_survive(tmp_path, monkeypatch, may_give_away):
    def facts():
        found = file.stat()
        attributes = os.listxattr(file) if hasattr(os, "listxattr") else []
        return found.st_uid, found.st_gid, found.st_mode, attributes

    def refuse(*_):
        raise PermissionError

    file = tmp_path / "AGENTS.md"
    file.write_text("A longer text\n")
    file.chmod(0o664)
    with suppress(PermissionError):
        os.chown(file, 4321, 4322)
    with suppress(OSError, AttributeError):
        os.setxattr(file, "user.label", b"mine")
    if not may_give_away:
        monkeypatch.setattr(os, "fchown", refuse)
    before = facts()

    in_place.rewrite(str(file), "Short\n")

    assert (file.read_text(), facts(), list(tmp_path.glob(".AGENTS*"))) == ("Short\n", before, [])


@pytest.mark.parametrize(
    ("left", "expected"),
    [("new longer text\n", "new text\n"), ("new text\n\n\n\n\n\n\n\n", "new text\n"), ("my own text\n",) * 2],
)
def test_a_write_into_a_linked_file_that_was_torn_is_mended_unless_edited_since(tmp_path, monkeypatch, left, expected):
    def crash(*_):
        raise KeyboardInterrupt

    file = tmp_path / "AGENTS.md"
    file.write_text("old longer text\n")
    os.link(file, tmp_path / "CLAUDE.md")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(in_place, "_write_over", crash)
        in_place.rewrite(str(file), "new text\n")
    file.write_text(left)

    in_place.clear_left_overs(str(file))

    assert ((tmp_path / "CLAUDE.md").read_text(), list(tmp_path.glob(".AGENTS*"))) == (expected, [])


def test_a_file_system_that_cannot_sync_a_folder_is_written_all_the_same(chain, repo, monkeypatch):
    def fsync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(os, "fsync", fsync)
    assert chain.learn("Version every route", cwd=repo)["status"] == "applied"


@pytest.mark.parametrize(
    "top",
    [
        "<!-- Generated by rulemaker. Do not edit -->",
        "\ufeff<!--\n  AUTO-GENERATED\n-->",
        "<!-- @generated -->",
        "[//]: # (autogenerated from rules/)",
        "# API\n\n> **Warning:** This file is automatically generated from `docs/`.",
        "---\n# Code generated by make; DO NOT EDIT.\n---",
        "# DO NOT EDIT",
        "_Generated from .rules/ by `make agents`._",
        "Do not edit this file directly.",
        "Any manual changes will be overwritten.",
    ],
)
def test_a_generated_file_is_recognised(top):
    assert generated_notice(f"{top}\n\n- Be brief\n")


@pytest.mark.parametrize(
    "top",
    [
        "- Do not edit generated files.",
        "- Never edit `schema.ts`: it is generated by prisma.",
        "## Generated code",
        "Types are auto-generated from the schema.",
        "<!-- BEGIN generated by tool, do not edit -->\n- theirs\n<!-- END generated by tool -->",
        "```go\n// Code generated by protoc. DO NOT EDIT.\n```",
        "## Do not edit\n\n- vendor/",
        "Never edit `dist/`: changes will be overwritten.",
    ],
)
def test_a_rule_about_generated_files_is_no_such_notice(top):
    assert generated_notice(f"# API\n\nA shop.\n\n{top}\n") is None


def test_the_card_warns_of_a_generated_file_and_offers_another_place(chain, repo):
    (repo / "AGENTS.md").write_text("<!-- Generated by rulemaker. Do not edit -->\n# API\n")
    proposal = chain.propose("Version every route", cwd=repo)
    assert proposal["risk_level"] == "medium"
    [offer] = re.findall("`chain (.*?)`", " ".join(proposal["warnings"]))
    moved = chain.json(*offer.split(), cwd=repo)
    assert (moved["destination"], moved["warnings"], moved["risk_level"]) == ("memory", [], "low")


@pytest.mark.parametrize("name", ["CLAUDE.md", "TEAM.md", "CONTEXT.md"])
def test_no_agents_file_is_made_to_hide_the_one_that_clients_read_in_its_place(chain, repo, name):
    (chain.user_home / ".config/opencode").mkdir(parents=True)
    (repo / ".codex").mkdir()
    (repo / ".codex/config.toml").write_text('project_doc_fallback_filenames = ["TEAM.md"]')
    (repo / "AGENTS.md").rename(repo / name)
    chain.learn("Version every route", cwd=repo)
    assert not (repo / "AGENTS.md").exists()
    assert "Be brief.\n\n## Agent Learnings\n\n- Version every route" in (repo / name).read_text()
