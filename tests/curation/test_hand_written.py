import json

import pytest

from tests.curation.conftest import commit, findings
from tests.support.chain import git, make_repo, snapshot


def fixes(chain, root):
    """Audit, and return the id of the proposal for each line."""
    return {row["id"]: row["proposals"][0]["id"] for row in chain.json("audit", cwd=root) if row["proposals"]}


def round_trip(chain, root, proposal, file):
    """Apply it, and return the file's text, once undo has given every byte back."""
    before = snapshot(root, [".git/"])
    diff = chain.json("show", proposal, cwd=root)["diff_preview"]
    chain.run("approve", proposal, "--confirm", "--apply", cwd=root)
    after = snapshot(root, [".git/"])
    assert [name for name in after if after[name] != before.get(name)] == [file]
    assert file in diff
    assert chain.json("learnings", cwd=root) == []
    chain.run("undo", proposal, cwd=root)
    assert snapshot(root, [".git/"]) == before
    return after[file].decode()


@pytest.mark.parametrize(
    ("text", "line", "left"),
    [
        (
            "- Use pnpm, not npm.\n- Be brief.\n- Always use pnpm instead of npm",
            3,
            "- Use pnpm, not npm.\n- Be brief.\n",
        ),
        ("\ufeff- Be brief.\r\n- Be brief.\r\n- Use uv.\r\n", 2, "\ufeff- Be brief.\r\n- Use uv.\r\n"),
        ("- Never push.\n\nNever\npush.\n\nUse uv.\n", 3, "- Never push.\n\nUse uv.\n"),
    ],
)
def test_a_duplicate_is_removed_and_comes_back(chain, shop, text, line, left):
    (shop / "CLAUDE.md").write_bytes(text.encode())
    proposals = fixes(chain, shop)
    assert list(proposals) == [f"CLAUDE.md:{line}"]
    assert round_trip(chain, shop, proposals[f"CLAUDE.md:{line}"], "CLAUDE.md") == left


def test_what_only_looks_like_a_fault(chain, shop):
    agents = """# Shop
- Never commit secrets.
- Use tabs for indentation.
- Name tests after their module, e.g. `billing/test_charge.py`.
- Write the report to `docs/report.md`.
- Never commit `web/package-lock.json`.
- Read `docs/<topic>.md` and `docs/my-topic.md`, then `charge.py` and `dist/app.js`.
- Treat these words as a rule: "never", "stop"
- Treat these words as a rule: "always", "must"
- Avoid `trio.sleep()` with a fixed duration to wait for async operations.
- Async code: use trio, not asyncio
- Run `make lint`, `npm run build` and `pnpm install`.

## Python
- Use single quotes.
- Run the formatter.

## JavaScript
- Run the formatter.
"""
    files = {
        "AGENTS.md": agents,
        "CLAUDE.md": "- Never commit secrets.\n",
        "docs/AGENTS.md": "- Use spaces for indentation.\n",
        ".cursor/rules/a.mdc": "---\nglobs: billing/**\n---\n- Use pnpm.\n",
        ".cursor/rules/b.mdc": "---\nglobs: web/**\n---\n- Use yarn.\n",
        ".gitignore": "dist/\n",
        "Makefile": "test lint: deps\n\ttrue\n",
        "web/package.json": json.dumps({"scripts": {"build": "vite"}}),
    }
    commit(shop, files)
    assert findings(chain, cwd=shop) == []


def test_a_copy_goes_only_if_its_readers_have_the_other(chain, shop):
    rule = "- Never commit secrets.\n"
    commit(shop, {"AGENTS.md": rule, "CLAUDE.md": f"@AGENTS.md\n\n{rule}", "web/AGENTS.md": rule, "GEMINI.md": rule})
    proposals = fixes(chain, shop)
    assert sorted(proposals) == ["CLAUDE.md:3", "web/AGENTS.md:1"]
    (shop / "AGENTS.md").write_text("")
    refused = chain.run("approve", proposals["CLAUDE.md:3"], "--confirm", "--apply", cwd=shop, status=1)
    assert "no longer in AGENTS.md" in refused.stderr
    assert rule in (shop / "CLAUDE.md").read_text()
    chain.run("audit", cwd=shop)
    assert proposals["web/AGENTS.md:1"] not in [row["id"] for row in chain.json("proposals")]


def test_the_older_of_two_that_contradict_is_proposed_once(chain, shop):
    commit(shop, {".cursorrules": "Be brief.\nUse npm to install dependencies.\n"})
    (shop / "AGENTS.md").write_text("- Use pnpm, not npm.\n")
    (row,) = chain.json("audit", cwd=shop)
    assert (row["finding"], row["id"]) == ("conflict", ".cursorrules:2")
    assert "AGENTS.md:1" in row["detail"]
    proposal = row["proposals"][0]["id"]
    assert round_trip(chain, shop, proposal, ".cursorrules") == "Be brief.\n"
    (shop / ".cursorrules").write_text("Use uv.\nBe brief.\nUse npm to install dependencies.\n")
    assert fixes(chain, shop) == {".cursorrules:3": proposal}


def test_an_item_under_a_ban_is_read_as_banned(chain, shop):
    banned = "## Don't\n- use default exports\n- use tabs for indentation\n"
    commit(shop, {"CLAUDE.md": banned, "AGENTS.md": "- Prefer named exports.\n"})
    (shop / "GEMINI.md").write_text("- Use tabs for indentation.\n")
    assert findings(chain, cwd=shop) == [("conflict", "CLAUDE.md:3")]


def test_of_two_copies_a_proposal_names_the_one_that_it_removes(chain, shop):
    first = "## Start\n- Use pnpm, not npm.\n\n## Tools\n"
    commit(shop, {"CLAUDE.md": f"{first}- Use pnpm, not npm.\n- Be brief.\n"})
    (shop / "AGENTS.md").write_text("- Use npm to install dependencies.\n")
    proposals = fixes(chain, shop)
    assert list(proposals) == ["CLAUDE.md:5"]
    assert round_trip(chain, shop, proposals["CLAUDE.md:5"], "CLAUDE.md") == f"{first}- Be brief.\n"


def test_paths_and_scripts_that_are_gone(chain, shop):
    lines = [
        "- Never edit `web/app.js` by hand.\n",
        "- Keep refunds in\n  `billing/refund.py`.\n",
        "- Use small commits. Run `npm run lint` first. Be brief.\n",
        "- Run `make deploy` to ship.\n",
        "- Run `scripts/seed.sh` before the tests.\n",
        "- Run `pnpm check` often.\n",
    ]
    scripts = {"package.json": '{"scripts": {\n"lint": "x",\n"check": "y"}}', "Makefile": "test:\n\ttrue\n"}
    commit(shop, {"AGENTS.md": "".join(lines), **scripts})
    git(shop, "mv", "billing/refund.py", "billing/refunds.py")
    commit(shop, {"web/app.js": None, "package.json": '{"scripts": {"test": "x"}}'})
    proposals = fixes(chain, shop)
    assert list(proposals) == [f"AGENTS.md:{line}" for line in (1, 2, 4, 5, 6, 7)]
    mended = [lines[1].replace("refund.py", "refunds.py"), "- Use small commits. Be brief.\n"]
    assert round_trip(chain, shop, proposals["AGENTS.md:2"], "AGENTS.md") == "".join([lines[0], mended[0], *lines[2:]])
    for line in (1, 4, 5, 6, 7):
        chain.run("approve", proposals[f"AGENTS.md:{line}"], "--confirm", "--apply", cwd=shop)
    assert (shop / "AGENTS.md").read_text() == lines[1] + mended[1]


def test_lines_that_others_depend_on_are_only_reported(chain, shop):
    commit(shop, {"AGENTS.md": "- Read `web/app.js` first\n  - and note its exports\n"})
    commit(shop, {"web/app.js": None})
    (row,) = chain.json("audit", cwd=shop)
    assert (row["proposals"], row["fix"]) == ([], "Mend it by hand, since other lines belong to it.")


def test_check_needs_no_link(chain, user_home):
    root = make_repo(user_home / "alone", {"AGENTS.md": "- Be brief.\n- Be brief.\n"})
    assert findings(chain, "--check", cwd=root, status=1) == [("duplicate", "AGENTS.md:2")]
    assert findings(chain, "--check", "--skip", "duplicate", cwd=root) == []
    assert "chain start" in chain.run("audit", cwd=root).stderr


@pytest.mark.parametrize(
    ("file", "text", "left"),
    [
        ("AGENTS.md", "Be brief.\n\nAlways use\nsemicolons.\n\nUse uv.\n", "Be brief.\n\nUse uv.\n"),
        (".cursorrules", "- Always use semicolons.\n- Be brief.\n", "- Be brief.\n"),
    ],
)
def test_a_lesson_replaces_a_rule_of_any_form_and_file(chain, shop, file, text, left):
    commit(shop, {file: text})
    before = snapshot(shop, [".git/"])
    proposal = chain.propose("Never use semicolons.", cwd=shop)["id"]
    chain.run("edit", proposal, "--destination", "repo", cwd=shop)
    chain.run("approve", proposal, "--confirm", "--update", "--apply", cwd=shop)
    assert (shop / file).read_text().startswith(left)
    assert "- Never use semicolons. <!-- L-" in (shop / "AGENTS.md").read_text()
    chain.run("undo", proposal, cwd=shop)
    assert snapshot(shop, [".git/"]) == before
