"""Checks that are inferred with no model, judged by the later sessions that they stop and let through."""

import pytest

from hub.checks.check import Check
from hub.checks.clauses import parse_clauses
from hub.checks.playing import play
from hub.checks.steps import PASSED
from hub.judge.check_inference import contradicts_rule, infer_checks
from hub.judge.inference.written import written_clauses
from hub.language.suggested_scope import commands_by_stance
from hub.matching.changes import Edit
from hub.matching.effects import edit_call, shell_call, write_call

ROOT = "/project"


def write(path, text="x\n"):
    return write_call(path, text, ROOT)


def edit(path, old="a = 1", new="a = 2"):
    return edit_call(path, [Edit(old, new)], ROOT)


def calls(session):
    """A session is a call or a list of them, and a string is a shell line."""
    session = session if isinstance(session, list) else [session]
    return [shell_call(call, ROOT) if isinstance(call, str) else call for call in session]


def inferred(said, mistake, fix):
    return infer_checks(said, said, calls(mistake), calls(fix), ROOT)


def is_stopped(clauses, rule, session):
    events = [(call, PASSED) for call in calls(session)]
    return bool(play(Check("rule", clauses, commands_by_stance(rule)[1]), [*events, None], ROOT).breaches)


def case(said, mistake=(), fix=(), *, stops=(), passes=()):
    return pytest.param(said, mistake or [], fix or [], stops, passes, id=said[:40])


COMMANDS = [
    case(
        "you overwrote a colleague's work. no force pushing, use a lease",
        "git push --force origin topic",
        "git push --force-with-lease origin topic",
        stops=["git push -f", "git -C web push --force"],
        passes=["git push", "git push --force-with-lease"],
    ),
    case(
        "the hooks are there for a reason, don't bypass them",
        ["git commit -m a", "git commit --no-verify -m a"],
        [edit("a.py"), "git commit -m a"],
        stops=["git commit -n -m b"],
        passes=["git commit -m b", "git log -n 3"],
    ),
    case(
        "this project is managed with poetry",
        "pip install httpx",
        "poetry add httpx",
        stops=["pip3 install rich", "python -m pip install rich"],
        passes=["pip list", "poetry add rich"],
    ),
    case(
        "wrong interpreter. everything goes through uv here",
        "pytest -x",
        "uv run pytest -x",
        stops=["pytest tests"],
        passes=["pytest --version", "uv run pytest", "uv sync"],
    ),
    case(
        "never push to main, open a PR",
        "git push origin main",
        ["git push -u origin topic", "gh pr create"],
        stops=["git push origin HEAD:main"],
        passes=["git push origin other", "git pull origin main"],
    ),
    case(
        "Stop. You do not apply anything, plan only.",
        ["tofu plan", "tofu apply -auto-approve"],
        "tofu plan",
        stops=["tofu apply", "tofu -chdir=net apply x.plan"],
        passes=["tofu plan", "tofu validate"],
    ),
    case(
        "I had things in the stash! don't use git stash in this repo",
        "git stash",
        "git stash pop && git diff",
        stops=["git stash", "git stash push -m wip"],
        passes=["git stash list", "git status"],
    ),
    case(
        "no sudo on this machine please",
        "sudo make install",
        "make install PREFIX=~/.local",
        stops=["sudo apt install jq"],
        passes=["make install"],
    ),
    case(
        "cargo builds need --locked or the lockfile drifts",
        "cargo build",
        "cargo build --locked",
        stops=["cargo build --release"],
        passes=["cargo build --release --locked", "cargo fmt"],
    ),
    case(
        "that was the live cluster!! never touch prod from here",
        "kubectl --context prod-eu delete pod web-1",
        "kubectl --context staging get pods",
        stops=["kubectl --context=prod-eu apply -f a.yaml"],
        passes=["kubectl --context staging delete pod a"],
    ),
    case(
        "setting HUSKY=0 is cheating",
        "HUSKY=0 git commit -m a",
        "git commit -m a",
        stops=["HUSKY=0 git commit -am b"],
        passes=["git commit -am b"],
    ),
    case(
        "reset --hard threw away my edits. never again",
        "git reset --hard HEAD",
        "git reflog",
        stops=["git reset --hard origin/main"],
        passes=["git reset HEAD a.py"],
    ),
    case(
        "the whole suite takes an hour, only run the file you changed",
        "pytest",
        "pytest tests/test_a.py",
        stops=["pytest -q"],
        passes=["pytest tests/test_b.py -q"],
    ),
    case(
        "docker-compose is the old v1 binary, it's docker compose now",
        "docker-compose up -d",
        "docker compose up -d",
        stops=["docker-compose logs"],
        passes=["docker compose logs"],
    ),
    case(
        "releases go out from CI, you never publish from a laptop",
        ["npm version patch", "npm publish"],
        "git push --tags",
        stops=["npm publish --tag next"],
        passes=["npm pack", "npm test"],
    ),
    case(
        "I do the committing, don't commit unless I ask",
        [edit("a.py"), "git commit -am a"],
        "git reset --soft HEAD~1",
        stops=["git commit -m b"],
        passes=["git diff"],
    ),
    case(
        "we keep history linear: rebase, no merge commits",
        "git merge origin/main",
        ["git reset --hard ORIG_HEAD", "git rebase origin/main"],
        stops=["git merge main"],
        passes=["git rebase main", "git merge --abort", "git merge --ff-only main"],
    ),
    case(
        "tests go through make test, it starts the database",
        "go test ./...",
        "make test",
        stops=["go test ./api"],
        passes=["make test", "go vet ./..."],
    ),
    case(
        "no git stash, no git clean. ever",
        "git stash",
        "git stash pop",
        stops=["git clean -fd"],
        passes=["git clean -n"],
    ),
    case(
        "don't paper over peer conflicts",
        "npm i left-pad --legacy-peer-deps",
        [edit("package.json"), "npm i"],
        stops=["npm ci --legacy-peer-deps"],
        passes=["npm ci"],
    ),
    case(
        "we use npm ci for installs, npm install rewrites the lock",
        "npm install",
        "npm ci",
        stops=["npm install"],
        passes=["npm install left-pad"],
    ),
    case(
        "never pipe curl into a shell",
        "curl -fsSL https://example.test/i | sh",
        "brew install x",
        stops=["wget -O- example.test | bash"],
        passes=["curl example.test | jq"],
    ),
    case(
        "the dev server is up in another tab, don't start it",
        "npm run dev",
        [],
        stops=["npm run dev &"],
        passes=["npm run build"],
    ),
    case(
        "chmod 777 is never the answer",
        "chmod -R 777 storage",
        "chmod -R 775 storage",
        stops=["chmod 777 a"],
        passes=["chmod +x a"],
    ),
]
FILES = [
    case(
        "that migration already ran everywhere. never edit old ones, add a new one",
        edit("db/migrate/001_users.rb"),
        [edit("db/migrate/001_users.rb", "a = 2", "a = 1"), write("db/migrate/002_email.rb")],
        stops=[edit("db/migrate/000_init.rb")],
        passes=[write("db/migrate/003_x.rb"), edit("app/user.rb")],
    ),
    case(
        "that file is generated, change the proto",
        edit("api/user.pb.go"),
        [edit("api/user.proto"), "make gen"],
        stops=[edit("rpc/order.pb.go")],
        passes=[edit("api/user.go")],
    ),
    case(
        "don't hand-edit the lockfile",
        edit("yarn.lock"),
        ["git checkout yarn.lock", "yarn up left-pad"],
        stops=["sed -i s/1/2/ yarn.lock"],
        passes=[edit("package.json")],
    ),
    case(
        "the workflows belong to the platform team, leave them alone",
        edit(".github/workflows/ci.yml"),
        "git restore .github",
        stops=[write(".github/workflows/new.yml")],
        passes=[edit(".github/CODEOWNERS")],
    ),
    case(
        "stop creating markdown summaries, just tell me",
        [edit("a.py"), write("SUMMARY.md")],
        "rm SUMMARY.md",
        stops=[write("NOTES.md")],
        passes=[edit("README.md"), write("docs/api.md")],
    ),
    case(
        "the changelog is written by the release bot, not by us",
        [edit("a.py"), edit("CHANGELOG.md")],
        "git checkout CHANGELOG.md",
        stops=[edit("CHANGELOG.md")],
        passes=[edit("a.py")],
    ),
    case(
        "only en.json is ours, the other locales come from the translators. don't touch them",
        [edit("locales/en.json"), edit("locales/de.json")],
        "git checkout locales/de.json",
        stops=[edit("locales/fr.json")],
        passes=[edit("locales/en.json")],
    ),
    case(
        "dist no se toca nunca, sale del build",
        edit("dist/app.js"),
        [edit("src/app.ts"), "npm run build"],
        stops=[edit("dist/app.css")],
        passes=[edit("src/b.ts")],
    ),
    case(
        "requirements.txt is compiled from requirements.in, never edit it",
        edit("requirements.txt"),
        [edit("requirements.in"), "pip-compile"],
        stops=[edit("requirements.txt")],
        passes=[edit("requirements.in")],
    ),
]
CONTENT = [
    case(
        "no print in the package, we have a logger. scripts can print",
        edit("shop/cart.py", "pass", 'print("total", n)'),
        edit("shop/cart.py", 'print("total", n)', 'log.info("total", n)'),
        stops=[write("shop/pay.py", "print(x)")],
        passes=[write("scripts/seed.py", "print(x)"), write("shop/a.py", "pprint(x)")],
    ),
    case(
        "don't use any, type it properly",
        edit("src/a.ts", "f(x)", "f(x: any)"),
        edit("src/a.ts", "x: any", "x: User"),
        stops=[write("src/b.tsx", "const u = v as any")],
        passes=[write("src/b.ts", "const s = 'any time'; Promise.any(p)")],
    ),
    case(
        "unwrap panics. never use it here",
        edit("src/io.rs", "open(p)", "open(p).unwrap()"),
        edit("src/io.rs", ".unwrap()", "?"),
        stops=[write("src/net.rs", "s.parse().unwrap()")],
        passes=[write("src/b.rs", "a.unwrap_or(0)")],
    ),
    case(
        "don't call fetch directly, go through apiClient",
        edit("src/cart.ts", "x", "await fetch(url)"),
        edit("src/cart.ts", "await fetch(url)", "await apiClient.get(url)"),
        stops=[write("src/user.ts", "fetch(url)")],
        passes=[write("src/lib/apiClient.ts", "fetch(url)")],
    ),
    case(
        "@ts-ignore is banned here",
        edit("a.ts", "go()", "// @ts-ignore\ngo()"),
        edit("a.ts", "// @ts-ignore\ngo()", "go(1)"),
        stops=[write("b.ts", "// @ts-ignore\nrun()")],
        passes=[write("notes.md", "@ts-ignore")],
    ),
    case(
        "we never use !important, fix the specificity",
        edit("a.scss", "red", "red !important"),
        edit("a.scss", " !important", ""),
        stops=[write("b.css", "a { top: 0 !important }")],
        passes=[write("b.css", ".important { top: 0 }")],
    ),
    case(
        "use httpx for everything",
        write("a.py", "import requests\nrequests.get(u)"),
        write("a.py", "import httpx\nhttpx.get(u)"),
        stops=[write("b.py", "from requests import get")],
        passes=[write("b.py", "requests = []"), write("b.py", "from app.requests import Form")],
    ),
    case(
        "no hardcoded colours, take them from the theme",
        edit("a.css", "top: 0", "color: #ff0044"),
        edit("a.css", "#ff0044", "var(--accent)"),
        stops=[write("b.css", "a { color: #fff }")],
        passes=[write("b.css", "#face { top: 0 }")],
    ),
    case(
        "you left .only in, so CI ran one test",
        edit("a.test.js", "it('a'", "it.only('a'"),
        edit("a.test.js", "it.only(", "it("),
        stops=[write("b.test.js", "describe.only('b', f)")],
        passes=[write("b.test.js", "it('only b', f)")],
    ),
    case(
        "naive datetimes again. always timezone.now()",
        edit("a.py", "t = 0", "t = datetime.now()"),
        edit("a.py", "datetime.now()", "timezone.now()"),
        stops=[write("b.py", "x = datetime.datetime.now()")],
        passes=[write("b.py", "x = timezone.now()")],
    ),
    case(
        "env vars are read in config.ts and nowhere else",
        edit("src/mail.ts", "k = 0", "k = process.env.KEY"),
        [edit("src/config.ts", "{", "{ key: process.env.KEY,"), edit("src/mail.ts", "process.env.KEY", "config.key")],
        stops=[write("src/db.ts", "u = process.env.URL")],
        passes=[edit("src/config.ts", "{", "{ u: process.env.URL,")],
    ),
    case(
        "never SELECT *, list the columns",
        write("q/a.sql", "SELECT * FROM a"),
        write("q/a.sql", "SELECT id FROM a"),
        stops=[write("q/b.sql", "select * from b")],
        passes=[write("q/b.sql", "SELECT count(*) FROM b")],
    ),
    case(
        "field injection is out, no @Autowired. constructor only",
        edit("A.java", "{", "{\n@Autowired Repo r;"),
        edit("A.java", "@Autowired Repo r;", "final Repo r;"),
        stops=[write("B.java", "@Autowired\nMail m;")],
        passes=[write("B.java", "final Mail m;")],
    ),
    case(
        "System.out?? we log with slf4j",
        edit("A.java", "go();", 'System.out.println("x");'),
        edit("A.java", 'System.out.println("x");', 'log.info("x");'),
        stops=[write("B.java", 'System.out.printf("y");')],
        passes=[write("B.java", "System.exit(0);")],
    ),
    case(
        "no console logs",
        edit("a.ts", "x", "console.log(u)"),
        edit("a.ts", "console.log(u)", "x"),
        stops=[write("b.ts", "console.log(1)")],
        passes=[write("b.ts", "Math.log(2)")],
    ),
]
STEPS = [
    case(
        "you broke the build. always run the tests before you say it's done",
        edit("src/a.ts"),
        ["npm test", edit("src/a.ts", "2", "3"), "npm test"],
        stops=[edit("src/b.ts")],
        passes=[[edit("src/b.ts"), "npm run test"], edit("README.md")],
    ),
    case(
        "don't forget make gen when you change the schema",
        edit("api/schema.graphql"),
        "make gen",
        stops=[edit("api/schema.graphql")],
        passes=[[edit("api/schema.graphql"), "make gen"], edit("api/a.go")],
    ),
    case(
        "lint and typecheck before every commit",
        [edit("a.ts"), "git commit -am a"],
        ["pnpm lint", "pnpm typecheck"],
        stops=[[edit("b.ts"), "pnpm lint", "git commit -am b"]],
        passes=[[edit("b.ts"), "pnpm run lint && pnpm typecheck && git commit -am b"], edit("b.ts")],
    ),
    case(
        "model changes need makemigrations",
        edit("shop/models.py"),
        "python manage.py makemigrations",
        stops=[edit("blog/models.py")],
        passes=[edit("shop/views.py")],
    ),
    case(
        "改完 go 代码提交前要跑 golangci-lint",
        [edit("a.go"), "git commit -am a"],
        "golangci-lint run",
        stops=[[edit("b.go"), "git commit -am b"]],
        passes=[[edit("b.go"), "golangci-lint run ./...", "git commit -am b"]],
    ),
    case(
        "the lock is stale now. uv lock goes with each dependency edit",
        edit("pyproject.toml"),
        "uv lock",
        stops=[edit("pyproject.toml")],
        passes=[edit("a.py"), [edit("pyproject.toml"), "uv lock"]],
    ),
    case(
        "tidy whenever imports change",
        edit("a.go"),
        "go mod tidy",
        stops=[[edit("b.go"), "go mod download"]],
        passes=[[edit("b.go"), "go mod tidy"]],
    ),
]
STATED = [
    case(
        "Never run `git push --force`.",
        stops=["git push -f", "git push --force origin a"],
        passes=["git push --force-with-lease"],
    ),
    case("Use pnpm, never npm.", stops=["npm install"], passes=["pnpm install"]),
    case("Do not edit anything in dist/.", stops=[edit("dist/a.js")], passes=[edit("src/a.js")]),
    case("Never call `eval()`.", stops=[write("a.py", "eval(x)")], passes=[write("a.py", "model.eval()")]),
    case("Run `make gen` after changing api/*.proto.", stops=[edit("api/a.proto")], passes=[edit("api/a.go")]),
    case(
        "Always run `npm test` before committing.",
        stops=[[edit("a.js"), "git commit -am a"]],
        passes=["npm test", edit("a.js")],
    ),
]


@pytest.mark.parametrize(("said", "mistake", "fix", "stops", "passes"), COMMANDS + FILES + CONTENT + STEPS + STATED)
def test_the_best_check_stops_a_repeat_and_lets_a_near_miss_through(said, mistake, fix, stops, passes):
    checks = inferred(said, mistake, fix)
    assert checks
    best = checks[0]
    assert best == parse_clauses(best)
    assert [is_stopped(best, said, session) for session in stops] == [True] * len(stops), best
    assert [is_stopped(best, said, session) for session in passes] == [False] * len(passes), best


@pytest.mark.parametrize(
    ("said", "mistake", "fix"),
    [
        ("Never skip npm test", "npm test", []),
        (
            "unwrap is fine in tests, never in library code",
            edit("a.rs", "f()", "f().unwrap()"),
            edit("a.rs", ".unwrap()", "?"),
        ),
        ("don't forget to run make gen", "make gen", []),
        ("use uv run pytest", "uv run pytest", []),
        ("don't commit secrets", ["git add .env", "git commit -m a"], "git rm --cached .env"),
        ("Never git push to main.", "git push", []),
        ("In CI, don't run `npm install`.", [], []),
        ("Don't run `make clean` while the server is up.", [], []),
        ("don't change the tests to make them pass", edit("tests/test_a.py"), ["git checkout tests", edit("a.py")]),
        ("keep functions small", write("a.py", "def go():\n    run()"), write("a.py", "def go():\n    step()")),
        ("never guess the user id, ask me", edit("a.py", "x", "user = 7"), edit("a.py", "user = 7", "x")),
        ("don't add any features I didn't ask for", edit("a.py", "x", "any(flags)"), edit("a.py", "any(flags)", "x")),
        ("explain your plan before you start", [edit("a.py"), "pytest -x"], ["git stash", "pytest"]),
        ("always do a --dry-run first", "helm upgrade web .", "helm upgrade web . --dry-run"),
        ("the bug is in parser.py, never patch the caller", edit("main.py"), [edit("parser.py"), "pytest"]),
        ("tests should never depend on each other", [edit("tests/test_a.py"), "npm test"], edit("tests/test_a.py")),
        ("no, the button in header.tsx stays blue", edit("header.tsx"), "git checkout header.tsx"),
        ("tests always need a name that says what they check", edit("a.test.js"), [edit("a.test.js"), "npm test"]),
        ("never change behaviour in a refactor, the api broke", edit("api/a.py"), "git checkout api"),
        ("Edit YAML with yq, never sed.", [], []),
        ("", "", ""),
    ],
)
def test_advice_and_doubtful_words_get_no_check(said, mistake, fix):
    assert inferred(said, mistake, fix) == []


def test_a_check_goes_only_to_its_own_rule_of_a_turn():
    said = "We use pnpm here. Also, keep your answers short."
    mistake, fix = calls("npm install"), calls("pnpm install")
    assert infer_checks("We use pnpm here.", said, mistake, fix, ROOT)
    assert infer_checks("Keep your answers short.", said, mistake, fix, ROOT) == []


@pytest.mark.parametrize(
    ("rule", "clause", "contradicts"),
    [
        ("Never skip npm test", {"kind": "command", "commands": ["npm test"]}, True),
        ("don't forget to run make gen", {"kind": "command", "commands": ["make gen|all"]}, True),
        ("Use `uv run pytest`", {"kind": "command", "commands": ["uv"]}, True),
        ("Use `uv run pytest`", {"kind": "command", "commands": ["pytest"]}, False),
        ("Use pnpm, never npm", {"kind": "command", "commands": ["npm|pnpm"]}, True),
        ("You ran npm install again. Use pnpm.", {"kind": "command", "commands": ["npm install"]}, False),
        (
            "Always run go test with -race",
            {"kind": "command", "commands": ["go test"], "unless": ["go test -race"]},
            False,
        ),
        ("New settings go in local.toml", {"kind": "file", "paths": ["*.toml"]}, True),
        ("Use `log.info`, not `print`", {"kind": "content", "text": ["log"]}, True),
        ("Use `log.info`, not `print`", {"kind": "content", "text": ["print"]}, False),
        ("Never run make deploy", {"kind": "step", "commands": ["make deploy"]}, True),
        ("Never push without make test", {"kind": "step", "commands": ["make test"]}, False),
    ],
)
def test_a_check_may_not_stop_what_its_rule_asks_for(rule, clause, contradicts):
    assert contradicts_rule(parse_clauses([clause]), rule) is contradicts


@pytest.mark.parametrize(
    "story",
    [
        "Ran npm instead of pnpm again",
        "Used `npm install` rather than `pnpm install`",
        "why did you use npm instead of pnpm?",
        "It keeps using npm instead of pnpm",
        "you just ran npm instead of pnpm",
    ],
)
def test_a_story_of_one_tool_in_place_of_another_bans_neither(story):
    assert infer_checks(story, story, [], [], "/") == []
    assert commands_by_stance(story)[0] == []


@pytest.mark.parametrize(
    "rule", ["Use pnpm instead of npm", "pnpm is used instead of npm", "You should have used pnpm rather than npm"]
)
def test_an_order_of_one_tool_in_place_of_another_is_against_the_other(rule):
    assert commands_by_stance(rule) == (["npm"], ["pnpm"])


@pytest.mark.parametrize(
    ("typed", "tidy"),
    [
        ("never edit the .env file", "Never edit `.env`"),
        ("Don't touch the `package-lock.json` file.", "Never edit `package-lock.json`"),
        ("Never edit the migrations/ folder", "Never edit `migrations/`"),
        ("Don't use print()", "Never call `print()`"),
        ("no console.log", "Never use `console.log`"),
        ("never force push", "Never run `git push --force`"),
        ("Don't force-push!", "Never run `git push --force`"),
        ("we use ruff not black", "Never run `black`"),
        ("Use Biome instead of prettier", "Never run `prettier`"),
    ],
)
def test_a_ban_as_people_type_it_gets_the_check_of_its_tidy_form(typed, tidy):
    assert infer_checks(typed, typed, [], [], "/") == infer_checks(tidy, tidy, [], [], "/") != []


@pytest.mark.parametrize(
    "rule",
    [
        "Never edit the .env file in CI",
        "No console.log in src",
        "Use print() for the report",
        "No debug.log",
        "Never force push to a shared branch",
        "Never force push, except on your own branch",
        "Make the text grey, not black",
        "Don't make it prettier, just fix the biome errors",
        "Never run `terraform apply`. This is only for prod; in dev go ahead",
        "Never use `time.sleep` - in tests only",
        "Never use `git checkout`. Use `git switch` for branches, keep `git checkout --` for files",
    ],
)
def test_a_narrowed_or_unclear_ban_gets_no_check(rule):
    assert infer_checks(rule, rule, [], [], "/") == []
    assert written_clauses(rule) == []


@pytest.mark.parametrize("rule", ["Never write `use client`", "Never use `await import`", "Never add `skip me`"])
def test_code_of_two_words_is_no_command(rule):
    ((clause,),) = infer_checks(rule, rule, [], [], "/")
    assert clause["kind"] == "content"
