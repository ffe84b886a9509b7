import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hub.delivery.tree import Paths
from hub.knowledge.learning import Citation
from hub.matching.globs import path_matches
from tests.curation.conftest import CODE, audit_proposals, commit, findings, statuses
from tests.support.chain import git, make_repo
from tests.support.delivery import Agent, ids_in, memory_of, wait_for_refresh, write_note


def note(chain, summary="Round amounts to cents.", *, refs=(), **fields):
    evidence = (Citation(refs=tuple(refs)),) if refs else ()
    return write_note(memory_of(chain), summary, evidence=evidence, destination="memory", **fields)


def stale(chain, cwd=None):
    return {id for id, status in statuses(chain, cwd).items() if status == "stale"}


def test_what_counts_as_gone(chain, shop):
    commit(shop, {".gitignore": "dist/\n.env\n", "café/a.py": "größe = 1\n", "old/notes": "x\n"})
    gone = {
        note(chain, paths=["billing/**", "old/*"]),
        note(chain, paths=["never/there.py"]),
        note(chain, "Never add a migration that drops a column.", paths=["db/migration/**"]),
        note(chain, "Never edit db/schema.sql.", paths=["db/schema.sql"]),
        note(chain, symbols=["charge_card"], paths=["web/**"]),
        note(chain, symbols=["Order.refund()"]),
        note(chain, "Never call charge_card without an idempotency key.", symbols=["charge_card"]),
        note(chain, "Never edit billing/charge.py.", paths=["billing/charge.py"]),
        *(note(chain, refs=[ref]) for ref in ("billing/charge.py:12", f"{shop}/billing/refund.py", "old/notes")),
    }
    for paths in (["billing/**", "web/**"], ["dist/**"], [".env"], ["**/*.js"], ["cafe\u0301/*"], ["./docs/"], ["~/x"]):
        note(chain, paths=paths)
    note(chain, symbols=["app", "größe"], commands=["make gone"])
    note(chain, refs=["~/.config/x", "https://example.com/a.py", "example.com/a.html", "/etc/gone.conf", "PR-12"])
    note(chain, refs=["origin/main", "4f8a1c9", "app.js", "web/app.js#L3", "web/", "v1.2", "dist/out.js", "../x.py"])
    write_note(chain.home.notes, "A hub-wide rule belongs to no tree.", paths=["billing/**"])
    commit(shop, {"billing": None, "old": None, "CHANGELOG.md": "Removed charge_card.\n", "b.py": "charge_cards\n"})
    assert stale(chain) == gone


def test_a_note_does_not_keep_its_own_symbol_alive(chain, shop):
    learning = write_note(shop / ".chain-hub/learnings", "Pass charge_card a key.", symbols=["charge_card"])
    commit(shop, {"AGENTS.md": "- Pass charge_card a key.\n"})
    before = Path(shop, f".chain-hub/learnings/{learning}.md").read_bytes()
    assert stale(chain) == set()
    (shop / "billing/charge.py").write_text("def pay(): ...\n")
    assert stale(chain) == {learning}
    assert "charge_card" in chain.run("show", learning).stdout.partition("Stale")[2].split("\n")[0]
    (shop / "untracked.py").write_text("charge_card = 1\n")
    assert stale(chain) == set()
    assert Path(shop, f".chain-hub/learnings/{learning}.md").read_bytes() == before


def test_a_lesson_about_what_must_not_exist_is_not_stale(chain, shop):
    commit(shop, {"package-lock.json": "{}", "legacy/a.py": "pass\n"})
    commit(shop, {"package-lock.json": None, "legacy": None})
    for rule, path in (
        ("Never commit package-lock.json; this project uses pnpm.", "package-lock.json"),
        ("Don't create a `package-lock.json`.", "**/package-lock.json"),
        ("package-lock.json must not exist here.", "package-lock.json"),
        ("There is no package-lock.json, on purpose.", "package-lock.json"),
        ("Do not add yarn.lock or package-lock.json.", "package-lock.json"),
        ("Do not bring back the legacy/ folder.", "legacy/**"),
        ("Never commit private keys.", "**/*.pem"),
        ("Configure the build in pyproject.toml, not setup.py.", "setup.py"),
    ):
        note(chain, rule, paths=[path])
    note(chain, "Never use datetime.utcnow; it is naive.", symbols=["datetime.utcnow"])
    assert findings(chain, "--skip", "conflict") == [] and stale(chain) == set()


def test_a_path_that_git_never_saw_retires_no_prohibition(chain, shop):
    learning = note(chain, "Secrets do not belong in the repository.", paths=["secrets/**"])
    assert findings(chain) == [("stale", learning)] and audit_proposals(chain) == {}


@pytest.mark.parametrize("committed", [True, False])
def test_a_rename_moves_the_scope(chain, shop, committed):
    folder, file = note(chain, paths=["billing/**/*.py"]), note(chain, "Log each charge.", paths=["billing/charge.py"])
    cited = note(chain, "Refunds take a day.", refs=["billing/refund.py"])
    git(shop, "mv", "billing", "money")
    commit(shop, {})
    (shop / "src").mkdir()
    git(shop, "mv", "money", "src/pay ments")
    if committed:
        commit(shop, {})
    chain.run("audit")
    proposals = audit_proposals(chain)
    assert {id: (row["action"], row["applies_to"]["paths"]) for id, row in proposals.items()} == {
        folder: ("update", ["src/pay ments/**/*.py"]),
        file: ("update", ["src/pay ments/charge.py"]),
        cited: ("update", []),
    }
    chain.run("approve", *(row["id"] for row in proposals.values()), "--confirm", "--apply")
    assert findings(chain) == []


def test_a_moved_learning_keeps_its_explanation(chain, shop):
    old = chain.learn("Round amounts.", "--path", "billing/**", "--details", "Floats lost a cent.", cwd=shop)
    git(shop, "mv", "billing", "money")
    chain.run("audit")
    proposal = audit_proposals(chain)[old["learning_id"]]
    chain.run("approve", proposal["id"], "--confirm", "--apply")
    body = chain.json("show", proposal["learning_id"])["body"]
    assert "Floats lost a cent." in body and "rename" not in body


def test_a_gone_symbol_is_dropped_from_the_scope_unless_the_rule_is_about_it(chain, shop):
    about = note(chain, "Give charge_card a key.", symbols=["charge_card"], paths=["billing/**"])
    partly = note(chain, symbols=["charge_card", "refund"])
    commit(shop, {"billing/charge.py": None})
    chain.run("audit")
    proposals = audit_proposals(chain)
    assert proposals[about]["action"] == "retire" and proposals[partly]["applies_to"]["symbols"] == ["refund"]


def test_a_branch_switch_retires_nothing(chain, shop):
    git(shop, "switch", "-c", "feature")
    commit(shop, {"search/query.py": "def rank_hits(): ...\n", "billing": None})
    of_main = {note(chain, paths=["billing/**"]), note(chain, symbols=["charge_card"])}
    of_feature = {note(chain, paths=["search/**"]), note(chain, symbols=["rank_hits"])}
    for branch, flagged, other in (("feature", of_main, "main"), ("main", of_feature, "feature")):
        git(shop, "switch", branch)
        rows = chain.json("audit")
        assert {row["id"] for row in rows} == stale(chain) == flagged
        assert all(f"branch {other}" in row["detail"] for row in rows) and audit_proposals(chain) == {}


def test_an_old_branch_keeps_nothing_alive_and_the_proposal_goes_when_the_code_is_back(chain, shop):
    git(shop, "switch", "-c", "abandoned")
    commit(shop, {"idea.txt": "x"})
    git(shop, "switch", "main")
    learnings = {note(chain, paths=["billing/**"]), note(chain, symbols=["charge_card"])}
    commit(shop, {"billing": None})
    chain.run("audit")
    assert audit_proposals(chain).keys() == learnings
    commit(shop, CODE)
    assert findings(chain) == [] and chain.json("proposals", "--status", "all") == []


def test_each_checkout_has_its_own_flags_and_a_missing_one_has_none(chain, shop, user_home):
    learning = note(chain, paths=["billing/**"])
    git(shop, "worktree", "add", "-b", "side", user_home / "side")
    shutil.rmtree(user_home / "side/billing")
    assert stale(chain, user_home / "side") == {learning} and stale(chain, shop) == set()
    shutil.rmtree(shop / "billing")
    assert stale(chain) == {learning}
    shutil.rmtree(shop / ".git")
    assert findings(chain) == [] and stale(chain) == set()
    shutil.rmtree(shop)
    assert findings(chain) == [] and stale(chain) == set()


def test_what_git_does_not_show_is_not_gone(chain, shop):
    make_repo(shop / "vendor/lib", {"src/a.c": "int a;\n"})
    note(chain, paths=["vendor/lib/src/*.c"])
    note(chain, paths=["billing/**"], symbols=["charge_card"])
    git(shop, "sparse-checkout", "set", "web", "vendor")
    assert not (shop / "billing").exists() and stale(chain) == set()


def test_hooks_mark_it_rank_it_last_and_clear_it_by_themselves(chain, shop):
    rotten = note(chain, "Give charge_card a key.", paths=["billing/refund.py"], symbols=["charge_card"], priority=9)
    sound = note(chain, paths=["billing/**"])

    def pushed():
        Agent(chain, shop, refresh=True).start()
        wait_for_refresh(chain)
        text = Agent(chain, shop).shell("cat billing/refund.py")
        return ids_in(text), "(stale" in text

    (shop / "billing/charge.py").unlink()
    assert pushed() == ([sound, rotten], True)
    git(shop, "restore", "billing")
    assert pushed() == ([rotten, sound], False)


def test_recall_follows_git(chain, shop):
    note(chain, paths=["billing/**"])
    for change, status in (({}, "active"), ({"billing": None}, "stale"), (CODE, "active")):
        commit(shop, change)
        assert [row["status"] for row in chain.json("recall", "--path", "billing/a.py", cwd=shop)] == [status]


def test_damaged_state_is_written_again(chain, shop):
    learning = note(chain, paths=["gone/**"], symbols=["refund"])
    for text in ('{"torn', "[]", f'{{"{shop}": 3}}'):
        for name in ("stale.json", "stale-checks.json"):
            Path(chain.home.state, name).write_text(text)
        assert stale(chain) == {learning}


_names = st.lists(st.sampled_from(["a", "b", "ab", "a.py", ".b"]), min_size=1, max_size=3).map("/".join)


@given(
    st.lists(_names, unique=True, max_size=12),
    st.lists(st.sampled_from(["a", "b", "/", "*", "**", "?", ".py", "./"])).map("".join),
)
def test_the_quick_search_finds_what_trying_every_path_would(names, glob):
    paths = Paths(names)
    expected = sorted(name for name in names if path_matches(glob, name))
    assert list(paths.matching(glob)) == expected and paths.at_most(glob) >= len(expected)


def test_a_glob_is_tried_only_on_the_names_that_have_its_plain_part():
    paths = Paths(f"pkg{n % 10}/mod{n}.py" for n in range(100))
    assert [paths.at_most(glob) for glob in ("**/mod42.py", "pkg3/**", "*/mod7?.*", "**/*.rs")] == [1, 10, 11, 0]
