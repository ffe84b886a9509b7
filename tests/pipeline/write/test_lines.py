"""The user's files are the user's."""

from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from hub.knowledge import bullets as edits
from hub.knowledge.learning import Learning
from hub.knowledge.note_text import field_text, read_field, render_note, with_field
from hub.matching.scope import Scope
from tests.support.chain import snapshot
from tests.support.loop import SKILL, bullets

HEADING = "Recent Learnings"
BLOCKS = [
    *("# Title", "## Recent Learnings", "## recent learnings ##", "### Deeper", "## Other", "Setext\n---", "---"),
    *("- a bullet", "* another\n  continued", "1. first", "A paragraph.", "", " ", "> quoted", "| a |\n|---|\n| b |"),
    *(
        "```\n## Recent Learnings\n```",
        "~~~~\n```\n~~~~",
        "<!--\n## Recent Learnings\n-->",
        "<div>\n</div>",
        "说明\u2028",
    ),
    "<!-- BEGIN TOOL -->\n## Recent Learnings\n- theirs\n<!-- END TOOL -->",
]


@st.composite
def files(draw):
    text = "\n\n".join(draw(st.lists(st.sampled_from(BLOCKS), max_size=7)))
    text += draw(st.sampled_from(["", "\n", "\n\n", "\n\n```\nnever closed\n"]))
    return draw(st.sampled_from(["", "\ufeff"])) + text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


@given(files(), st.permutations(range(3)))
def test_adding_lines_and_removing_them_in_any_order_gives_the_same_bytes(original, order):
    text, lead = original, edits.insertion(original, HEADING)[1]
    for number in range(3):
        text = edits.insert_line(text, HEADING, edits.bullet_for(f"Rule {number}", f"L-{number}"))
    rendered = MarkdownIt().render(text.removeprefix("\ufeff"))
    assert all(
        f"Rule {number} <!-- L-{number} -->" in rendered and f"- Rule {number}" not in rendered for number in order
    )
    assert ("\n" in text.replace("\r\n", "")) == ("\r\n" not in original)
    for number in order:
        text = edits.remove_line(text, edits.find_line(text, f"L-{number}"), lead)
    assert text == original


@given(st.lists(st.sampled_from([*BLOCKS, "```", "<!--", "-->", "\r", "\n", "\ufeff", "    ", "-", "<!-- START -->"])))
def test_any_file_only_gains_text_and_only_once(pieces):
    original, bullet = "".join(pieces), edits.bullet_for("Rule", "L-1")
    position, lead = edits.insertion(original, HEADING)
    text = edits.insert_line(original, HEADING, bullet)
    assert text == f"{original[:position]}{lead}{bullet}{edits.line_end(original)}{original[position:]}"
    assert edits.find_line(text, "L-1").text == bullet


@given(st.text(min_size=1) | st.sampled_from(["Deploy: step #2", "2031-02-03", "no", "1.10", "a --- b", "-----"]))
def test_any_text_reads_back_from_a_note_as_itself(text):
    note = render_note(Learning("L-1", text, text, tags=(text,), applies_to=Scope(paths=(text,)), body="Body"))
    fields = yaml.safe_load(note.split("---")[1])
    assert [fields["title"], fields["key_insight"], *fields["tags"], *fields["applies_to"]["paths"]] == [text] * 4
    changed = with_field(note, "status", field_text("status", "retired"))
    assert with_field(changed, "status", read_field(note, "status")) == note != changed


@pytest.mark.parametrize(
    "summary",
    [
        r"Keep $& and $' and \1 and \g<0> and {x} as they are",
        "Close with --> and quote `code`",
        "# Not a heading",
        "One\n## Two\r\n- three\n---",
        "中文和英文之间要加空格",
        "Leave <!-- L-aaaaaaaaaaaa --> in place",
    ],
)
def test_any_summary_stays_one_faithful_bullet(chain, skill, summary):
    learned = chain.learn(summary, "--skill", "testing")

    words = " ".join(summary.split())
    added = skill.read_text(encoding="utf-8").removeprefix(f"{SKILL}\n## {HEADING}\n\n")
    assert added.replace("- \\#", "- #") == f"- {words} <!-- {learned['learning_id']} -->\n"
    assert "<h" not in MarkdownIt().render(added)
    assert chain.json("learnings")[0]["summary"] == words
    chain.run("undo", learned["id"])
    assert skill.read_text() == SKILL


def test_bom_line_ends_mode_and_links_survive(chain, skill, user_home):
    real = user_home / "dotfiles.md"
    real.write_bytes(original := b"\xef\xbb\xbf" + SKILL.replace("\n", "\r\n").encode().rstrip())
    real.chmod(0o640)
    skill.unlink()
    skill.symlink_to(real)

    learned = chain.learn("Freeze the clock", "--skill", "testing")

    assert real.read_bytes().startswith(original + b"\r\n\r\n## Recent Learnings\r\n\r\n- Freeze")
    assert (skill.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)
    chain.run("undo", learned["id"])
    assert real.read_bytes() == original


def test_hand_edits_between_any_two_steps_survive(chain, skill):
    def edit(old, new):
        skill.write_text(skill.read_text().replace(old, new))

    proposal = chain.propose("Freeze the clock", "--skill", "testing")
    edit("Run them.", "Run them all.")
    chain.run("approve", proposal["id"], "--confirm")
    edit("name: testing", "name: [broken")
    chain.run("apply")
    edit("-->\n", "-->\n- Mine\n")
    chain.run("undo", proposal["id"])

    mine = SKILL.replace("them.", "them all.").replace("name: testing", "name: [broken")
    assert skill.read_text() == f"{mine}\n## {HEADING}\n\n- Mine\n"


@pytest.mark.parametrize("damage", [("the clock", "time"), (" -->", " --> for good"), (" <!-- {id} -->", "")])
def test_undo_asks_before_removing_a_line_that_was_edited(chain, skill, damage):
    learned = chain.learn("Freeze the clock", "--skill", "testing")
    skill.write_text(edited := skill.read_text().replace(damage[0].format(id=learned["learning_id"]), damage[1]))

    assert "edited by hand" in chain.run("undo", learned["id"], status=1).stderr
    assert skill.read_text() == edited
    assert ("edited by hand" in chain.run("validate").stdout) == bool(damage[1])
    chain.run("undo", learned["id"], "--force")
    assert skill.read_text() == SKILL


def test_undo_asks_before_removing_a_note_that_was_edited(chain):
    learned = chain.learn("Freeze the clock")
    note = Path(chain.json("learnings")[0]["file"])
    note.write_text(note.read_text() + "\nMy own paragraph.\n")
    chain.run("undo", learned["id"], status=1)
    assert "My own" in note.read_text()


@pytest.mark.parametrize("heading", ["## Lessons", "## Recent Learnings\n\nMine.\n\n## Recent Learnings"])
def test_a_renamed_or_doubled_heading_loses_nothing_and_repeats_nothing(chain, skill, heading):
    first = chain.learn("Freeze the clock", "--skill", "testing")
    skill.write_text(edited := skill.read_text().replace("## Recent Learnings", heading))

    second = chain.learn("Name each fixture after its state", "--skill", "testing")
    assert len(bullets(skill)) == 2
    chain.run("undo", second["id"])
    assert skill.read_text() == edited
    chain.run("undo", first["id"])
    assert (bullets(skill), heading in skill.read_text()) == ([], True)


def test_undo_removes_an_asset_that_apply_made_with_its_last_line(chain):
    state = (".chain-hub/", "learnings/queue", "learnings/archive", "learnings/drafts")
    before = snapshot(chain.root, state)
    learned = [chain.learn(summary, "--skill", "deploy") for summary in ("Tag each release", "Drain the queue first")]
    assert chain.json("validate") == []

    for proposal in learned:
        chain.run("undo", proposal["learning_id"])

    assert snapshot(chain.root, state) == before
    assert not (chain.root / "skills/deploy").exists()
