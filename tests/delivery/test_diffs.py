import json
import os
import shutil
from pathlib import Path

import pytest
import yaml

from hub.delivery.diffs.reading import commit_files
from hub.delivery.diffs.repository import recent_commits
from tests.support.chain import Chain, git, make_repo, snapshot
from tests.support.delivery import memory_of, write_note

PRINT = {"kind": "content", "text": [r"(?<![\w.])print\("], "paths": ["**/*.{py,js}"], "except": ["scripts/**"]}
MIGRATIONS = {"kind": "file", "paths": ["db/**"], "only": "existing"}
OLD_CODE = "".join(f"value_{number} = {number}\n" for number in range(20)) + "print('old')\n"
NOTES = ".chain-hub/learnings"


def rule(folder, id, *clauses, enforce="pause", summary="Keep the rule", **fields):
    return write_note(folder, summary, id=id, check=clauses, enforce=enforce, **fields)


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def commit(root, files, message="Change"):
    write(root, files)
    git(root, "add", "-A")
    git(root, "commit", "--allow-empty", "-m", message)
    return git(root, "rev-parse", "HEAD").strip()


@pytest.fixture
def repo(user_home):
    """A branch of a repository with two rules of its own, on a machine with no home."""
    root = make_repo(user_home / "shop", {"app.py": OLD_CODE, "db/001.sql": "create table a;\n"})
    rule(root / NOTES, "L-print", PRINT, summary="Log, never print")
    rule(root / NOTES, "L-db", MIGRATIONS, enforce="block")
    commit(root, {})
    git(root, "switch", "-c", "work")
    return root


@pytest.fixture
def check(user_home, repo):
    def run(*flags, cwd=repo, status=None, **options):
        return Chain(user_home).run("check", *flags, cwd=cwd, status=status, **options)

    return run


def found(result):
    rows = json.loads(result.stdout)
    assert result.returncode == any(row["outcome"] == "error" for row in rows)
    return [(row["id"], row["file"], row["line"]) for row in rows]


def outcomes(result):
    return [(row["file"], row["line"], row["outcome"]) for row in json.loads(result.stdout)]


def test_the_three_diffs_and_that_nothing_is_written(check, repo, user_home):
    assert "Ran 2 rules on 0 files: 0 breaches." in check(status=0).stdout
    commit(repo, {"done.py": "print(1)\n"})
    write(repo, {"db/001.sql": "drop table a;\n", "db/002.sql": "fine\n"})
    git(repo, "add", "db")
    write(repo, {"app.py": OLD_CODE + "print(2)\n", "a/new.py": "x = 1\nprint(3)\n", "a/too.py": "print(4)"})
    write(repo, {"scripts/run.py": "print(5)\n", ".gitignore": "built.py\n", "built.py": "print(6)\n"})
    before = snapshot(user_home)
    staged = [("L-db", "db/001.sql", None)]
    unstaged = [("L-print", "a/new.py", 2), ("L-print", "a/too.py", 1), ("L-print", "app.py", 22)]
    for folder in (repo, repo / "db"):
        assert found(check("--json", cwd=folder)) == unstaged + staged
        assert found(check("--staged", "--format", "json", cwd=folder)) == staged
        assert found(check("--base", "main", "--json", cwd=folder)) == [("L-print", "done.py", 1)]
    assert "a/new.py:2: error: [L-print] Log, never print" in check(status=1).stdout
    assert snapshot(user_home) == before and not (user_home / "chain-hub").exists()


def test_which_rules_run_and_which_fail(check, repo):
    folder = repo / NOTES
    anything = {"kind": "file", "paths": ["**/*.txt"]}
    rule(folder, "L-remind", anything, enforce="remind")
    rule(folder, "L-agents", anything | {"diff": False})
    rule(folder, "L-command", {"kind": "command", "commands": ["npm"]})
    rule(folder, "L-retired", anything, status="retired")
    rule(folder, "L-replaced", anything)
    write_note(folder, "Now only advice", supersedes="L-replaced")
    by_hand = (
        "\ufeff---\r\nEnforce: Remind\r\nCheck:\r\n- {Kind: File, paths: a.txt}\r\n- {kind: file}\r\n---\r\n# Hand\r\n"
    )
    write(repo, {"a.txt": "", f"{NOTES}/hand.md": by_hand})
    result = check(status=0)
    assert "Ran 4 rules" in result.stdout and "0 breaches, 2 warnings" in result.stdout
    assert "hand.md: Clause 2" in result.stderr


def test_a_home_adds_the_rules_in_force_for_this_project(chain, repo):
    other = make_repo(chain.user_home / "other")
    chain.run("memory", "init", cwd=other)
    anything = {"kind": "file", "paths": ["*.txt"]}
    rule(memory_of(chain, "other"), "L-other", anything)
    rule(chain.home.notes, "L-wide", anything)
    write(repo, {"a.txt": "", "b.py": "print(1)\n"})

    def ids():
        return [id for id, *_ in found(chain.run("check", "--json", cwd=repo, status=1))]

    assert ids() == ["L-wide", "L-print"]
    chain.run("memory", "init", cwd=repo)
    rule(memory_of(chain), "L-mine", anything)
    assert ids() == ["L-mine", "L-wide", "L-print"]
    chain.run("mute", "L-wide", cwd=repo)
    assert ids() == ["L-mine", "L-print"]
    result = chain.spawn("check", cwd=repo, status=1, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "Left out 1 muted rule" in result.stdout
    assert "hub.checks" in result.stderr and "sqlmodel" not in result.stderr and "litestar" not in result.stderr
    (repo / NOTES / "L-print.md").unlink()
    commit(repo, {})
    assert "[L-print]" in chain.run("check", "--base", "main", cwd=repo, status=1).stdout


@pytest.mark.parametrize("lift", ["delete", "remind", "narrow", "replace"])
def test_a_change_cannot_lift_its_own_rule(check, repo, lift):
    if lift == "delete":
        shutil.rmtree(repo / NOTES)
    elif lift == "remind":
        rule(repo / NOTES, "L-print", PRINT, enforce="remind")
    elif lift == "narrow":
        rule(repo / NOTES, "L-print", PRINT | {"except": ["b.py"]})
    else:
        write_note(repo / NOTES, "Print freely", supersedes="L-print")
    commit(repo, {"b.py": "print(1)\n"})
    result = check("--base", "main", "--json", status=1)
    assert found(result) == [("L-print", "b.py", 1)] and "Ran 2 rules" in result.stderr


def test_a_trailer_waives_a_rule_for_its_own_commit(check, repo):
    files = {"b.py": OLD_CODE, "db/001.sql": "mended\n"}
    allowed = commit(repo, files, "Debug\n\nchain-allow: l-print, L-db (agreed)\nChain-Allow: L-typo")
    git(repo, "mv", "b.py", "c.py")
    commit(repo, {})
    result = check("--base", "main", status=0)
    assert f"Waived by `Chain-Allow` in commit {allowed[:7]}" in result.stdout and "2 waived" in result.stdout
    assert "L-typo` names no rule" in result.stderr
    commit(repo, {"c.py": OLD_CODE + "print(2)\n", "db/001.sql": "again\n"}, "Mention Chain-Allow: L-print")
    expected = [("c.py", 21, "waived"), ("c.py", 22, "error"), ("db/001.sql", None, "error")]
    assert outcomes(check("--base", "main", "--json", status=1)) == expected


def test_the_message_of_a_coming_commit_waives_too(check, repo):
    write(repo, {"b.py": "print(1)\n", ".git/message": "Debug\r\n\r\nChain-Allow: L-print\r\n# A comment\r\n"})
    git(repo, "add", "b.py")
    check("--staged", status=1)
    assert "1 waived" in check("--message", ".git/message", status=0).stdout


def test_a_merge_answers_only_for_its_own_lines(check, repo):
    git(repo, "switch", "main")
    commit(repo, {"theirs.py": "print(1)\n", "db/001.sql": "theirs\n"})
    git(repo, "switch", "work")
    commit(repo, {"ours.py": "x = 1\n"})
    assert found(check("--base", "main", "--json")) == []
    git(repo, "merge", "--no-commit", "main")
    write(repo, {"ours.py": "print(2)\n"})
    git(repo, "add", "-A")
    assert found(check("--staged", "--json")) == found(check("--json")) == [("L-print", "ours.py", 1)]


def test_renames_are_no_new_lines_but_are_changes(check, repo):
    commit(repo, {"scripts/tool.py": "import os\nprint(os.name)\n"})
    for old, new in (("app.py", "main.py"), ("db/001.sql", "db/first.sql"), ("scripts/tool.py", "tool.py")):
        (repo / old).rename(repo / new)
    expected = [("L-db", "db/001.sql", None), ("L-print", "tool.py", 2)]
    assert found(check("--json")) == expected
    git(repo, "add", "-A")
    assert found(check("--staged", "--json")) == expected


def test_odd_files_under_odd_settings(check, repo):
    commit(repo, {"long.js": "/*\n" + "words\n" * 9 + "*/\n", "link.py": "x = 1\n", "mode.py": OLD_CODE})
    names = ["a b.py", 'q"uo\\te.py', "tab\t.py", "new\nline.py", "café.py", "-dash.py", ":(top)*.py", "x b/y.py"]
    write(repo, dict.fromkeys(names, "print(1)\n"))
    write(repo, {os.fsdecode(b"latin\xe9.py"): b"# caf\xe9\nprint(1)\n", "bom.py": "\ufeff# print(1)\r\nprint(1)\r\n"})
    write(repo, {"app.py": OLD_CODE.replace("\n", "\r\n"), "binary.py": b"\0\nprint(1)\n", "db/001.sql": b"\0"})
    write(repo, {"long.js": "/*\n" + "words\n" * 9 + "print(1)\n*/\n", "empty.py": ""})
    write(repo, {"patch.py": "++ b/x\ndiff --git a/x b/x\n@@ -1 +1 @@\n\r\x0c\nprint(1)\n"})
    write(repo, {".gitattributes": "hidden.py -diff\nbinary.py binary\n", "hidden.py": "print(1)\n"})
    (repo / "link.py").unlink()
    (repo / "link.py").symlink_to("print(1)")
    (repo / "mode.py").chmod(0o755)
    make_repo(repo / "vendored", {"x.py": "print(1)\n"})
    settings = "diff.noprefix=true diff.external=false color.ui=always core.quotepath=true diff.renames=copies"
    settings += " diff.relative=true diff.context=9 diff.orderFile=gone diff.autoRefreshIndex=false diff.submodule=log"
    for setting in settings.split():
        git(repo, "config", *setting.split("="))
    (repo / "README").touch()
    expected = {("L-print", name, 1) for name in [*names, "hidden.py"]}
    expected |= {("L-print", "latin\ufffd.py", 2), ("L-print", "bom.py", 2), ("L-print", "patch.py", 5)}
    expected.add(("L-db", "db/001.sql", None))
    assert set(found(check("--json", env={"GIT_DIFF_OPTS": "-u5"}))) == expected
    git(repo, "config", "--unset", "diff.orderFile")
    commit(repo, {})
    assert set(found(check("--base", "HEAD~1", "--json"))) == expected
    uris = json.dumps(json.loads(check("--base", "HEAD~1", "--format", "sarif").stdout))
    assert "latin%E9.py" in uris and "a%20b.py" in uris


def test_a_repository_with_no_commit(check, user_home):
    root = user_home / "new"
    rule(root / NOTES, "L-print", PRINT)
    write(root, {"a.py": "print(1)\n"})
    git(root, "init")
    assert found(check("--json", cwd=root)) == [("L-print", "a.py", 1)]
    assert found(check("--staged", "--json", cwd=root)) == []
    git(root, "add", "-A")
    assert found(check("--staged", "--json", cwd=root)) == [("L-print", "a.py", 1)]
    assert "no commit yet" in check("--base", "main", cwd=root, status=1).stderr


def test_what_cannot_be_checked_says_why(check, repo, user_home):
    for ref in ("nope", "", "--output=x", "^main", "main..work"):
        assert "There is no commit" in check(f"--base={ref}", status=1).stderr
    assert "nothing was checked" in check(cwd=user_home, status=1).stderr
    check("--staged", "--base", "main", status=2)
    commit(repo, {"b.py": "print(1)\n"})
    git(user_home, "clone", "--depth=1", "--no-single-branch", repo.as_uri(), "shallow")
    for ref in ("origin/main", "HEAD~1"):
        assert "fetch-depth: 0" in check("--base", ref, cwd=user_home / "shallow", status=1).stderr


def test_each_format_keeps_users_text_as_text(check, repo):
    rule(repo / NOTES, "L-print", PRINT, summary="100% [never](x) {0} \x1b[2J")
    write(repo, {"a,b:\n::error::.py": "print(1)\n"})
    text = check(status=1).stdout
    assert "\x1b" not in text and "\n::error" not in text
    annotation, tally = check("--format", "github", status=1).stdout.splitlines()
    assert annotation.startswith(
        "::error file=a%2Cb%3A%0A%3A%3Aerror%3A%3A.py,line=1,title=Chain rule L-print::100%25 "
    )
    assert tally.startswith("Ran 2 rules")
    (run,) = json.loads(check("--format", "SARIF", status=1).stdout)["runs"]
    (result,) = run["results"]
    assert result["message"]["text"].startswith(r"100% \[never\](x) {{0}}")
    assert result["level"] == "error" and result["locations"][0]["physicalLocation"]["region"] == {"startLine": 1}
    assert {each["id"] for each in run["tool"]["driver"]["rules"]} == {"L-print", "L-db"}


def test_the_pre_commit_hooks_run(check, repo):
    write(repo, {"b.py": "print(1)\n", ".git/message": "Debug\n"})
    git(repo, "add", "b.py")
    for hook in yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text()):
        files = [".git/message"] if hook.get("pass_filenames", True) else []
        assert "[L-print]" in check(*hook["entry"].split()[2:], *files, status=1).stdout


def test_recent_commits_leave_out_the_first(repo, user_home):
    commit(repo, {"app.py": OLD_CODE + "new\n"})
    newest, _ = recent_commits(str(repo), 10)
    (file,) = commit_files(str(repo), newest)
    assert (file.path, file.existed, file.passages[0].after, file.passages[0].start) == ("app.py", True, "new\n", 22)
    assert recent_commits(str(user_home), 10) == []
