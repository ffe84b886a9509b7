import json
import random
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from hub.checks.check import Check
from hub.checks.clauses import parse_clauses
from hub.checks.files import DiskFiles
from hub.checks.guards import grown_reach, guard_clause
from hub.checks.inspection import inspect_call, inspect_diff
from hub.checks.keys import Probe, check_entries
from hub.checks.playing import play
from hub.checks.steps import FAILED, PASSED, UNKNOWN, Steps
from hub.checks.touched import Passage, TouchedFile
from hub.checks.wording import describe_breach
from hub.matching.changes import Edit
from hub.matching.effects import edit_call, patch_call, shell_call, write_call

FILES = {
    "db/migrations/1.sql": "create table a;\n",
    "src/a.py": "import os\r\nprint('old')\r\n# print('off')\r\nlog(1)\r\n",
    "scripts/s.py": "print(1)\n",
    "api/a.proto": "",
}
PRINT = {"kind": "content", "paths": ["**/*.py"], "except": ["scripts/**"], "text": [r"(?<![\w.])print\("]}
GEN = {"kind": "step", "paths": ["**/*.proto"], "commands": ["make gen"], "before": ["git commit", "finish"]}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project").resolve()
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    (folder / "link").symlink_to("db/migrations")
    return str(folder)


def check_of(clause, advised=()):
    return Check("L-1", parse_clauses(clause), advised)


def is_found(check, inspection):
    probe = Probe(inspection)
    return any(key in probe.keys and probe.admits(key, needle) for key, needle in check_entries(check))


def breaches(clause, call, root, advised=()):
    """Also asserts that a check which is broken would have been found by its keys."""
    check = check_of(clause, advised)
    inspection = inspect_call(shell_call(call, root) if isinstance(call, str) else call, root, DiskFiles())
    found = inspection.breaches(check)
    assert not found or is_found(check, inspection)
    return found


@pytest.mark.parametrize(
    ("commands", "unless", "stopped", "allowed"),
    [
        ("git push --force*|-f", "git push --force-with-lease", "git push --force-with-lease; git push -f", "git push"),
        ("git push --force*", "git push --force-with-lease", "git push --force", "sudo git push --force-with-lease"),
        ("rspec", "bundle exec rspec", "bundle exec rake && rspec", "A=1 bundle exec rspec"),
        ("pytest", "docker compose exec", "sh -c pytest", "docker compose exec app sh -c 'cd a; pytest'"),
        ("rake", "RAILS_ENV=test rake", "RAILS_ENV=prod rake", "export RAILS_ENV=test; bundle exec rake"),
        ("HUSKY=0", None, "env HUSKY=0 git commit", "HUSKY=1 git commit"),
        ("curl | sh|bash", None, "curl -s x | sudo bash", "curl x | jq; bash a.sh"),
    ],
)
def test_commands(root, commands, unless, stopped, allowed):
    clause = {"kind": "command", "commands": commands, "unless": unless}
    assert len(breaches(clause, stopped, root)) == 1
    assert not breaches(clause, allowed, root)


def test_a_guard_lets_through_the_runner_that_its_rule_asks_for(root):
    lines = ["pytest", "sudo pytest", "poetry run pytest", "uv run pytest -x", "uv run python -m pytest"]
    for advised in ("uv run pytest tests", "uv run"):
        assert [line for line in lines if breaches(guard_clause(["pytest"]), line, root, [advised])] == lines[:3]
    assert breaches(guard_clause(["prisma db push"]), "npx prisma db push", root, ["npx prisma migrate dev"])
    assert breaches(guard_clause(["CI=1 make"]), "make", root)


def test_the_guards_whose_reach_has_grown():
    assert grown_reach("prisma migrate reset") == "`npx prisma migrate reset`"
    assert grown_reach("pytest", ["uv run pytest"]) == "`poetry run pytest`"
    assert "options" in grown_reach("rm -rf")
    assert grown_reach("git push") is None


def test_a_command_is_judged_by_the_project_that_it_acts_on(root):
    call = shell_call("git -C ../other push origin; git push", root).acting_in(lambda folder: folder == root)
    assert [breach.subject for breach in breaches(guard_clause(["git push"]), call, root)] == ["git push"]


CHANGES = {
    "existing": [
        *("echo > db/migrations/1.sql", "ls 2>> db/migrations/1.sql", "ls | tee -a db/migrations/1.sql", "rm -r db"),
        *("sed -i '' s/a/b/ db/migrations/*.sql", "cd db && rm migrations/{1,2}.sql", "mv db/migrations/1.sql x"),
        *(
            "cp x db/migrations/1.sql",
            "touch link/1.sql",
            "git -C db rm migrations/1.sql",
            "git mv db old",
            "rm d*/*/*",
        ),
        *("find . -name '*.sql' -delete", "find db -type f | xargs rm", "cp x/1.sql db/migrations", "F=db; rm -r $F"),
        *('for f in db/*/*.sql; do sed -i s/a/b/ "$f"; done', "for f in 9.sql 1.sql; do rm db/migrations/${f}; done"),
        *("yq -i .a=1 db/migrations/1.sql", "curl -o db/migrations/1.sql x", "patch -d db/migrations < x"),
        "git apply <<E\n--- a/db/migrations/1.sql\n+++ b/db/migrations/1.sql\n@@ -1 +1 @@\n-a\n+b\nE",
    ],
    "new": ["touch db/migrations/2.sql", "cp db/migrations/1.sql db/migrations/2.sql", "mv src/a.py db/migrations"],
    "neither": [
        *("cat db/migrations/1.sql > /tmp/x", "sed s/a/b/ db/migrations/1.sql", "cp -r db /tmp", "rm db/migrations/9"),
        *("git rm --cached db/migrations/1.sql", "git restore db", "find . -name '*.pyc' -delete", "echo rm -r db"),
        *('for f in db/*/*.sql; do cp "$f" /tmp; done', "for f in db/*; do ls $f; done; f=x; rm $f"),
        *("docker exec app rm -r db", "cd $(mktemp -d) && rm -r db", "touch -r db/migrations/1.sql x"),
    ],
}


@pytest.mark.parametrize(("only", "line"), [(only, line) for only, lines in CHANGES.items() for line in lines])
def test_files(root, only, line):
    clauses = {each: {"kind": "file", "paths": "db/migrations/**", "only": each} for each in ("existing", "new")}
    assert [each for each, clause in clauses.items() if breaches(clause, line, root)] == [only] * (only in clauses)


def test_exceptions_to_paths(root):
    for clause in ({"paths": "db", "except": "**/*.md"}, {"paths": ["db/**", "!**/*.md"]}):
        found = breaches({"kind": "file", **clause}, "touch db/a.md db/a.sql a.sql", root)
        assert [describe_breach(breach) for breach in found] == ["This changes `db/a.sql`"]


def test_a_file_that_the_session_made_is_not_an_existing_one(root):
    check = check_of({"kind": "file", "paths": "db/**", "only": "existing"})
    calls = [
        write_call("db/2.sql", "a", root),
        edit_call("db/2.sql", [Edit("a", "b")], root),
        shell_call("rm -r db", root),
    ]
    played = play(check, [(call, PASSED) for call in calls], root, DiskFiles())
    assert [(index, breach.subject) for index, breach in played.breaches] == [(2, "db/migrations/1.sql")]


@pytest.mark.parametrize(
    ("old", "new", "numbers"),
    [
        ("log", "print", [4]),
        ("print('old')", "print('old')\nprint('new')", [3]),
        ("# print", "print", [3]),
        ("'old'", "'new'", []),
        ("print('old')", "if x:\n    print('old')", []),
        ("log(1)", "  # print(1)", []),
        ("not in the file", "print(1)", [None]),
    ],
)
def test_only_added_matches_count(root, old, new, numbers):
    found = breaches(PRINT, edit_call("src/a.py", [Edit(old, new)], root), root)
    assert [breach.number for breach in found] == numbers


def test_whole_files_and_patches(root):
    assert not breaches(PRINT, write_call("src/a.py", "\ufeffprint('old')\nimport os\n", root), root)
    patch = "*** Add File: scripts/b.py\n+print(0)\n"
    patch += "*** Update File: src/a.py\n*** Move to: src/b.py\n@@\n-log(1)\n+print(2)"
    for call in (patch_call(patch, root), f"apply_patch <<'E'\n{patch}\nE"):
        assert list(map(describe_breach, breaches(PRINT, call, root))) == ["This adds `print(2)` to `src/b.py`, line 4"]


@pytest.mark.parametrize(
    ("line", "adds"),
    [
        ("echo 'print(1)' >> src/a.py", True),
        ("printf '# a\\n%s\\n' 'print(1)' > b.py", True),
        ("cat > b.py <<'E'\nprint(1)\nE", True),
        ("cat <<'E' | sudo tee b.py >/dev/null\nprint(1)\nE", True),
        ("{ echo a; echo 'print(1)'; } > b.py", True),
        ("sed -i 's/log(/print(/g' src/*.py", True),
        ("sed -i -e '1d' -e '/os/a print(1)' src/a.py", True),
        (r"perl -pi -e 's/log\((\d)/print\($1/' src/a.py", True),
        ("echo 'print(1)' > /tmp/x && mv /tmp/x b.py", True),
        ("cp scripts/s.py src", True),
        ("mv scripts/s.py src/", True),
        ("git mv src lib", False),
        ("sed -i 's/print(/log(/' src/a.py", False),
        ("sed -i '/print(/d' src/a.py", False),
        ("echo 'print(1)' 2> b.py", False),
        ("grep -v 'print(' src/a.py > b.py", False),
        ("echo 'print(1)' > scripts/b.py; echo x > b.py", False),
    ],
)
def test_lines_that_the_shell_adds(root, line, adds):
    assert bool(breaches(PRINT, line, root)) == adds


def test_lines_that_powershell_adds(root):
    for line in (r"Add-Content -Path src\a.py -Value 'print(1)'", 'Set-Content b.py "a`nprint(1)"'):
        assert breaches(PRINT, shell_call(line, root, powershell=True), root)


@pytest.mark.parametrize(
    ("name", "text", "numbers"),
    [
        ("a.c", "// x\n/*\nx\n*/\n#define x\n*p = x;\n/* a */ x\nb // x", [5, 6, 7, 8]),
        ("a.sql", "-- x\n# x", [2]),
        ("a.md", "# x\n<!-- x -->", [1]),
        ("Dockerfile", "# x\nx", [2]),
    ],
)
def test_comments_by_file_type(root, name, text, numbers):
    call = write_call(name, text, root)
    assert [breach.number for breach in breaches({"kind": "content", "text": "x"}, call, root)] == numbers
    assert len(breaches({"kind": "content", "text": "x", "comments": True}, call, root)) == text.count("x")


@pytest.mark.parametrize("length", [60, 20_000])
@pytest.mark.parametrize("in_thread", [False, True])
def test_a_timeout_lets_the_call_through_and_is_reported(root, length, in_thread, monkeypatch):
    monkeypatch.setattr("hub.checks.inspection.SECONDS_FOR_A_CALL", 60)  # on the clock, which a busy machine uses up
    check = Check("L-1", [{"kind": "content", "text": ["(a+)+$", "b"]}])
    inspection = inspect_call(write_call("x.txt", "a" * length + "!\nb", root), root, DiskFiles())
    with ThreadPoolExecutor(1) as pool:
        found = pool.submit(inspection.breaches, check).result() if in_thread else inspection.breaches(check)
    assert [breach.line for breach in found] == ["b"]
    assert [(timeout.expression, timeout.path) for timeout in inspection.timeouts] == [("(a+)+$", "x.txt")]


def test_a_diff():
    hunk = Passage("a\nprint(0)\n", "a\nprint(0)\nprint(1)\n", 10)
    inspection = inspect_diff([TouchedFile("a.py", existed=True, passages=[hunk])])
    check = check_of([PRINT, GEN, {"kind": "file", "paths": "*.py"}, {"kind": "file", "paths": "*", "diff": False}])
    assert [(each.clause.kind, each.number) for each in inspection.breaches(check)] == [("content", 12), ("file", None)]


EDIT = "touch api/a.proto"


@pytest.mark.parametrize(
    ("session", "held"),
    [
        (["git commit"], []),
        (["touch a.py", "git commit"], []),
        ([EDIT, "git push", "git commit"], ["git commit", "finish"]),
        ([EDIT, "make gen", "git commit"], []),
        (["make gen", EDIT], ["finish"]),
        ([EDIT, ("make gen", FAILED)], ["finish"]),
        ([EDIT, ("make gen", UNKNOWN)], []),
        ([EDIT, "make gen", ("make gen", FAILED)], []),
        ([EDIT, ("make gen | grep x", FAILED)], []),
        ([EDIT, ("make gen && go test", FAILED)], []),
        ([EDIT, ("go vet && make gen", FAILED)], ["finish"]),
        ([EDIT, ("cd . && make gen && git commit", FAILED)], ["finish"]),
        ([EDIT, 'make gen && git add . &&\n git commit -m "$(date; id)"'], []),
        ([EDIT, "(cd api; make gen) && git commit"], []),
        ([EDIT, "sh -c 'make gen' && git commit"], []),
        ([EDIT, "set -e\nmake gen\ngit commit"], []),
        ([EDIT, "if make gen; then git commit; fi"], []),
        ([EDIT, "make gen || exit 1; git commit"], []),
        ([EDIT, "make gen | tail; git commit"], []),
        ([EDIT, "make gen | tee log.proto"], []),
        ([EDIT, "make gen; git commit"], ["git commit"]),
        ([EDIT, "make gen || git commit"], ["git commit"]),
        ([EDIT, "git commit && make gen"], ["git commit"]),
        ([f"{EDIT} && make gen && git commit"], []),
        ([f"make gen && {EDIT} && git commit"], ["git commit", "finish"]),
    ],
)
def test_steps(root, session, held):
    calls = [(each, PASSED) if isinstance(each, str) else each for each in session]
    events = [(shell_call(line, root), outcome) for line, outcome in calls]
    played = play(check_of(GEN), [*events, None], root, DiskFiles())
    assert [breach.subject for _, breach in played.breaches] == held


def test_a_step_that_only_looks_has_not_passed(root):
    lines = ["ruby -pi -e 'gsub(/a/, %q(b))' a.proto", "make gen --dry-run"]
    events = [(shell_call(line, root), PASSED) for line in lines]
    played = play(check_of(GEN), [*events, None], root, DiskFiles())
    assert [breach.subject for _, breach in played.breaches] == ["finish"]


def test_steps_survive_json_and_a_failed_edit_makes_none_due(root):
    check = check_of(GEN)
    steps = Steps("damaged")
    steps.call_ended([check], inspect_call(write_call("a.proto", "", root), root, DiskFiles()), FAILED)
    assert steps.due_rules() == []
    steps.files_changed([check], ["a.py", "b.proto"])
    steps = Steps(json.loads(json.dumps(steps.as_data())))
    assert steps.due_rules() == ["L-1"]
    words = describe_breach(steps.holding_finish(check)[0])
    assert words == "`b.proto` has changed, so `make gen` must pass before finishing"


def test_a_call_loads_few_of_many_checks(root):
    inspection = inspect_call(shell_call("echo 'X = Old7.call()' > src/b.py && git tag v7x", root), root, DiskFiles())
    clauses = []
    for number in range(20):
        clauses.append({"kind": "content", "text": [rf"(?i)\b(?:old{number}|gone{number})\.\w+"]})
        clauses.append({"kind": "command", "commands": [f"git tag v{number}x"]})
        clauses.append({"kind": "file", "paths": [f"src/{{a,b}}{number}/**"]})
    assert [clause for clause in clauses if is_found(check_of(clause), inspection)] == clauses[21:23]


PIECES = [*"\"'`$(){}<>|&;#\\\n =*,/\0\udc80", "<<E\n", "\nE\n", "&&", "$(", "a.py ", "-i ", "s/a/print(/ ", "-c "]
PIECES += [f"{word} " for word in ("sh", "echo", "printf", "%s", "tee", "sed", "mv", "cp", "rm", "find", "git", "cd")]
PIECES += [f"{word} " for word in ("make gen", "git commit", "npx", "yarn", "ssh", "pwsh", "patch", "apply_patch")]
EVERY_KIND = [PRINT, GEN, {"kind": "file", "paths": "**"}, {"kind": "command", "commands": ["* -i a*", "A=1"]}]


def test_no_line_raises(root):
    chance = random.Random(1)
    check = check_of(EVERY_KIND)
    for number in range(3000):
        line = "".join(chance.choices(PIECES, k=chance.randrange(14)))
        call = shell_call(line, "/p", powershell=number % 4 == 0)
        played = play(check, [(call, FAILED), None], "/p")
        assert all(describe_breach(breach).encode(errors="replace") for _, breach in played.breaches), line


@pytest.mark.parametrize(
    "piece",
    [
        *('curl -s "$BASE/items/1"\n', "echo 'print(1)' >> a.py\n", "make gen && git commit; ", "rm -i a ", "sudo "),
        *("echo a | sh | ", "sh <<E\n", "apply_patch\n", "export A=1; ", "cp a.py b.py; ", "sed -i s/a/b/ a.py; "),
    ],
)
def test_the_work_grows_with_the_line_and_no_faster(piece):
    check = check_of(EVERY_KIND)

    def calls_made(times):
        events = []
        sys.setprofile(lambda *_: events.append(1))
        try:
            play(check, [(shell_call(piece * times, "/p"), FAILED)], "/p")
        finally:
            sys.setprofile(None)
        return len(events)

    assert calls_made(400) < 5 * calls_made(100)
