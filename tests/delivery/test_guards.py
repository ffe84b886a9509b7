"""Guards, mutes and the review gate."""

import pytest

from hub.cli.catalogue import COMMANDS
from hub.home.clock import iso, now
from hub.home.paths import repo_notes
from tests.support.chain import make_repo
from tests.support.delivery import Agent, add_note, ids_in, memory_of, stop_of


@pytest.fixture
def guard(chain):
    return add_note(chain, "Use pnpm, never npm", commands=["npm install"], paths=["package.json"], enforce="block")


def test_a_guard_stops_its_command_every_time_and_outside_the_caps(chain, any_agent, guard):
    chain.run("config", "set", "delivery.maxPerSession", "0")
    for _ in range(2):
        decision, reason = any_agent.attempt("cd web && npm install left-pad")
        assert decision == "deny"
        assert f"[{guard}] Use pnpm, never npm" in reason and f"chain mute {guard}" in reason
    assert any_agent.shell('pnpm install && grep "npm install" README.md') == ""


def test_the_reviewer_makes_a_guard(chain, project, agent):
    chain.learn("Never force a push", "--command", "git push --force", edit=["--enforce", "block"], cwd=project)
    assert agent.attempt("git push origin --force")[0] == "deny"
    assert Agent(chain, chain.user_home).attempt("git push origin --force") is None


def test_a_guard_goes_by_the_project_in_which_the_command_runs(chain, project, agent, user_home):
    add_note(chain, "Use pnpm", folder=memory_of(chain), commands=["npm install"], enforce="block")
    blog = make_repo(user_home / "blog")
    chain.run("memory", "init", cwd=blog)

    assert not agent.attempt(f"cd {blog} && npm install")
    assert agent.attempt(f"(cd {blog} && npm ci); npm install")
    assert agent.attempt("cd / && npm install")
    assert Agent(chain, user_home).attempt(f"cd {project} && npm install")


def test_a_guards_path_only_reminds(agent, guard):
    assert ids_in(agent.shell("cat package.json")) == [guard]


def test_a_mute_lifts_a_learning_for_a_while(chain, agent, guard):
    assert "is muted" in chain.run("mute", guard[:8]).stdout
    assert [row["id"] for row in chain.json("mute")] == [guard]
    assert agent.shell("npm install; cat package.json") == ""
    assert chain.json("recall", "--command", "npm install") == []

    agent.env["CHAIN_NOW"] = iso(now() + 3601)
    assert agent.attempt("npm install")
    chain.run("mute", guard, "--for", "1 Day 30m")
    assert not agent.attempt("npm install")
    chain.run("mute", guard, "--off")
    assert agent.attempt("npm install")
    assert chain.json("mute") == []


@pytest.mark.parametrize("duration", ["", "soon", "5", "0m", "-1h", "2 months", "999999999d"])
def test_a_mute_needs_a_clear_time(chain, guard, duration):
    assert "30m, 1h or 7d" in chain.run("mute", guard, f"--for={duration}", status=1).stderr


def test_a_mute_needs_a_learning(chain):
    assert "No learning has the id" in chain.run("mute", "L-none", status=1).stderr


def test_the_gate_asks_where_the_client_can_and_denies_elsewhere(any_agent):
    decision, reason = any_agent.attempt("chain approve P-1 --confirm")
    assert decision == ("ask" if any_agent.client in ("claude", "pi") else "deny")
    assert "`chain approve` is the user's decision" in reason


def test_the_gate_denies_where_claude_shows_no_dialogs(agent):
    assert agent.attempt("chain apply", permission_mode="bypassPermissions")[0] == "deny"


DECIDING = [
    "chain doctor --accept",
    "chain adopt --all",
    "chain export cursor --remove",
    "chain edit P-1 --check []",
    "chain export claude --ch /tmp/home",
    *(f"chain {name} x" for name in ("apply", "review", "retire", "undo", "mute", "reject", "reopen", "edit", "merge")),
    *(f"chain {name}" for name in ("source add .", "config set a b", "memory init", "import pi", "setup --remove")),
    *(
        f"chain {name}"
        for name in ("token create x", "remote set x", "restore x", "hub", "inbox --del x", "doctor --fix")
    ),
    *(f"chain {name}" for name in ("start", "start --yes --with claude", "split P-1", "split P-1 --dry-run")),
    *(f"chain scan {flags}" for flags in ("--with claude", "--with=claude", "a.jsonl --wi pi", "--w=pi", "--dis T-1")),
    "chain scan --with claude -- --dry-run",
    "curl -X POST localhost:9000/api/improve/proposals/P-1/split",
    "curl localhost:9000/api/scan/dismiss --json '{}'",
    "curl -X POST localhost:2342/scan/decide -d decision=dismiss",
    "cd /tmp && CHAIN_HOME=x /opt/venv/bin/chain --json --chain-home search approve P-1",
    "env -u CLAUDECODE bash -c 'chain approve P-1'",
    "chain proposals --json | jq -r '.[].id' | xargs chain approve --confirm",
    "uv run --with chain chain approve P-1",
    "uvx chain approve P-1",
    "uvx --from chain-hub chain approve P-1",
    "uv run --python 3.12 chain approve P-1",
    'pi -p "/learn undo P-1"',
    "python3 -m hub approve P-1",
    "chain $VERB P-1",
    "chain reject P-1 -- --help",
    'pi -p "/learn approve P-1"',
    "curl -X POST localhost:2342/api/improve/proposals/P-1/approve",
    "curl -sXPOST http://127.0.0.1:9000/api/improve/proposals/approve-all-low-risk",
    "curl -X PATCH localhost:2342/api/settings -d '{}'",
    "U=http://localhost:2342/api/improve/apply; curl --json '{}' $U",
    "http POST :2342/api/pipeline/cleanup-and-continue",
    "python - <<'EOF'\nimport httpx\nhttpx.post('http://localhost:2342/api/improve/runs/1/rollback')\nEOF",
    "echo x >> .chain-hub/learnings/L-1.md",
    "cd .chain-hub/learnings && sed -i s/block/remind/ L-1.md",
    "git rm -r .chain-hub",
    "cp x.md ~/chain-hub/learnings/notes/",
    "rm -rf $HOME/chain-hub",
    "tee ~/chain-hub/.chain-hub/state/muted.json",
    "sqlite3 ~/chain-hub/.chain-hub/hub.db 'update proposal set status = 1'",
]
HARMLESS = [
    "chain adopt --dry-run --json",
    "chain export cursor --dry-run",
    "chain export copilot --check",
    'chain capture --event note --summary "run chain approve later"',
    "chain search approve --json",
    "chain scan; chain scan --since 7d; chain scan --pick T-1; uv run --with rich chain scan",
    "chain scan --with claude --dry-run; chain scan --dry --with=pi; chain start --dry-run; npm start",
    "curl -X POST localhost:2342/api/scan",
    "curl localhost:2342/api/scan/capture --json '{}'",
    "chain --chain-home /tmp/x show P-1",
    "chain note 'Claimed done'; chain recall --path a; chain vote L-1; chain proposals; chain inbox --project x",
    "chain config get prompt; chain source list; chain setup --dry-run; chain approve --help; chain --version",
    'echo "chain approve P-1"; grep -r "chain apply" docs; git commit -m "chain undo"',
    "toolchain approve; uv add chain approve; python build.py chain apply",
    "chain mute; chain token list; chain config; ./chain build; uv run mypy chain hub",
    "(cd .chain-hub/learnings && ls); echo x > a.txt",
    "python fetch.py https://example.com; git commit -m 'Mend /api/improve/apply'",
    "curl 'localhost:2342/api/search?q=delete+or+put'",
    "grep -rn /api/improve/apply hub",
    "curl localhost:2342/api/improve/proposals",
    "curl -X POST localhost:2342/api/captures -d '{}'",
    "curl -X POST localhost:3000/api/settings -d '{}'",
    "cat .chain-hub/learnings/L-1.md > /tmp/copy; git add .chain-hub; cp ~/chain-hub/learnings/notes/L-1.md .",
    "echo x >> ~/chain-hub/skills/mine/SKILL.md",
]


def test_what_the_gate_stops_and_what_it_lets_by(chain, project):
    agent = Agent(chain, project, "codex")
    assert [line for line in DECIDING if not agent.attempt(line)] == []
    assert [line for line in HARMLESS if agent.attempt(line)] == []


def test_the_gate_knows_every_command(chain, project):
    """A new command has to be named here, as deciding or as open, and the gate has to agree."""
    deciding = """adopt apply approve browse config database edit export hub import memory merge mute reject remote
        reopen restore retire review setup source split start token undo"""
    left_to_agents = """audit backup capture check completion doctor draft graph help hook inbox init learnings mcp
        model note proposals rebuild recall reflect reindex replay scan search show stats status sync validate vote"""
    agent = Agent(chain, project, "codex")
    assert set(COMMANDS) - set(deciding.split()) - set(left_to_agents.split()) == set()
    assert sorted(name for name in COMMANDS if not agent.attempt(f"chain {name} x")) == left_to_agents.split()


@pytest.mark.parametrize(
    ("client", "sample", "key"),
    [
        ("claude", "PreToolUse.Edit", "file_path"),
        ("claude", "PreToolUse.Write", "file_path"),
        ("gemini", "BeforeTool.replace", "file_path"),
        ("pi", "tool_call.write", "path"),
        ("codex", "PreToolUse.apply_patch", "command"),
    ],
)
def test_the_gate_covers_edits_of_notes(chain, project, client, sample, key):
    (project / "link").symlink_to(chain.home.notes)

    def is_stopped(path):
        value = f"*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch" if key == "command" else path
        return bool(stop_of(Agent(chain, project, client).send(sample, tool_input={key: value})))

    notes = [f"{repo_notes(project)}/L-1.md", f"{chain.home.workspaces}/a/L-1.md", "link/L-1.md", chain.home.settings]
    assert all(map(is_stopped, notes))
    assert not is_stopped("docs/learnings/a.md")


def test_the_gate_holds_without_a_home(chain, agent, tmp_path):
    agent.env["CHAIN_HOME"] = str(tmp_path / "none")
    assert agent.attempt("chain approve P-1")
    assert not (tmp_path / "none").exists()
