"""A rule is withheld only from a client that surely has it from a file."""

import os
import re
import subprocess
import sys
import time

import pytest

from hub.delivery.table import publish
from hub.delivery.unreached import ClientsInUse
from hub.home.paths import repo_notes
from hub.knowledge.on_file.finding import rules_on_file
from tests.support.chain import EXECUTABLE
from tests.support.delivery import CLIENTS, Agent, add_note, context_of, ids_in, memory_of, reply_in, write_note

RULE = "Use pnpm, never npm"
SCOPED = "Never edit an applied migration"
MINE = "# Mine\n"
BOTH = '{"pluginConfigs": {"agents-md@builtin": {"options": {"instructionFiles": "claude-md-and-agents-md"}}}}'


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def opening(agent, **changes):
    return ids_in(context_of(agent.send("start", **changes)) + "\n" + context_of(agent.send("prompt", **changes)))


def use(agent, tool, path, moments=("PreToolUse", "PostToolUse")):
    """What Claude Code is told about a call of one of its file tools."""
    call = {"tool_name": tool, "tool_input": {"file_path": str(path), "content": "x"}}
    return ids_in("\n".join(context_of(agent.send(f"{moment}.Bash", **call)) for moment in moments))


@pytest.fixture
def in_agents_file(chain, project):
    learning = add_note(chain, RULE, folder=repo_notes(project), line_in="AGENTS.md")
    write(project, {"AGENTS.md": f"- {RULE} <!-- {learning} -->\n"})
    return learning


@pytest.mark.parametrize(
    ("client", "files", "env", "is_sent"),
    [
        ("claude", {"CLAUDE.md": MINE}, {}, True),
        ("claude", {"shop/CLAUDE.local.md": MINE}, {}, True),
        ("claude", {".claude/CLAUDE.md": MINE}, {}, False),
        ("claude", {"shop/CLAUDE.md": MINE, ".claude/settings.json": BOTH}, {}, False),
        ("claude", {"shop/CLAUDE.md": MINE, "shop/.claude/settings.json": BOTH}, {}, True),
        ("claude", {".claude/settings.json": BOTH.replace("-and-agents-md", "")}, {}, True),
        ("claude", {"shop/.claude/settings.local.json": '{"claudeMdExcludes": ["**/AGENTS.md"]}'}, {}, True),
        ("claude", {".claude/settings.json": '{"claudeMdExcludes": ["**/vendor/**"]}'}, {}, False),
        ("claude", {}, {"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1"}, True),
        ("claude", {}, {"AI_AGENT": "claude-code_2-1-200_harness"}, True),
        ("claude", {}, {"CLAUDE_PROJECT_DIR": "."}, True),
        ("claude", {}, {"AI_AGENT": "claude-code_2-1-358_harness"}, False),
        ("codex", {".codex/config.toml": "project_doc_max_bytes = 10"}, {}, True),
        ("codex", {".codex/config.toml": '[projects."ROOT"]\ntrust_level = "untrusted"'}, {}, True),
        ("codex", {".codex/config.toml": '[projects."/other"]\ntrust_level = "untrusted"'}, {}, False),
        ("claude", {}, {"CLAUDE_CODE_USE_BEDROCK": "1"}, True),
        ("codex", {"shop/AGENTS.override.md": MINE}, {}, True),
        ("gemini", {}, {}, True),
        ("pi", {"shop/AGENTS.override.md": MINE}, {}, True),
        ("qwen", {}, {}, False),
        ("qwen", {"shop/.qwen/settings.json": '{"context": {"fileName": "QWEN.md"}}'}, {}, True),
        ("qwen", {".qwen/settings.json": '{"security": {"folderTrust": {"enabled": true}}}'}, {}, True),
        ("opencode", {}, {}, False),
        ("opencode", {}, {"OPENCODE_DISABLE_PROJECT_CONFIG": "1"}, True),
        ("copilot", {"shop/CLAUDE.md": MINE}, {}, False),
        ("cursor", {}, {}, True),
    ],
)
def test_the_shared_file_counts_only_where_it_is_loaded(chain, project, in_agents_file, client, files, env, is_sent):
    write(project.parent, {name: text.replace("ROOT", str(project)) for name, text in files.items()})
    agent = Agent(chain, project, client)
    agent.env |= {name: value.replace(".", str(project)) for name, value in env.items()}

    assert opening(agent) == [in_agents_file] * is_sent


@pytest.mark.parametrize(
    ("client", "flags", "is_sent"),
    [
        ("copilot", ["--no-custom-instructions"], True),
        ("codex", ["-c", "project_doc_max_bytes=0"], True),
        ("claude", ["--setting-sources", "user"], True),
        ("claude", ["--setting-sources=user,project,local"], False),
    ],
)
def test_a_flag_that_turns_the_files_off_is_seen(chain, project, in_agents_file, client, flags, is_sent):
    agent = Agent(chain, project, client)
    moment = "start"
    if client == "copilot":  # its opening comes with the first prompt
        agent.start()
        moment = "prompt"
    as_client = ["sh", "-c", f'"$0" hook {client}; true', EXECUTABLE, *flags]

    output = subprocess.check_output(as_client, input=agent.payload(moment), text=True, env=os.environ | agent.env)

    assert ids_in(context_of(reply_in(output))) == [in_agents_file] * is_sent


def test_flags_are_seen_on_a_system_without_files_for_its_processes():
    script = "from hub.clients import command_line as c; c._PROCESSES = '/none'; print(*c.client_words())"

    output = subprocess.check_output(["sh", "-c", '"$0" -c "$1"; true', sys.executable, script, "--a=b"], text=True)

    assert " --a b " in output


def test_codex_with_other_root_markers_may_not_reach_the_shared_file(chain, project, in_agents_file):
    write(project, {"web/package.json": "{}"})
    assert opening(Agent(chain, project / "web", "codex")) == []
    write(project.parent, {".codex/config.toml": 'project_root_markers = ["package.json"]'})
    assert opening(Agent(chain, project / "web", "codex")) == [in_agents_file]


def test_who_starts_without_the_file_gets_its_rules(chain, project, in_agents_file):
    parent = Agent(chain, project)
    assert opening(parent) == []
    for kind, is_sent in (("general-purpose", False), ("Explore", True), ("Plan", True), ("reviewer", True)):
        reply = parent.send("SubagentStart", agent_id=kind, agent_type=kind)
        assert ids_in(context_of(reply)) == [in_agents_file] * is_sent

    assert opening(Agent(chain, project, "pi"), no_context_files=True) == [in_agents_file]
    write(project, {"AGENTS.md": f"<!--\n- {RULE} <!-- {in_agents_file} -->\n-->\nSee {in_agents_file}.\n"})
    assert opening(Agent(chain, project)) == [in_agents_file]


def test_a_line_written_during_a_session_was_not_loaded(chain, project):
    agent = Agent(chain, project)
    agent.start()
    learning = add_note(chain, RULE, folder=repo_notes(project), line_in="AGENTS.md")
    write(project, {"AGENTS.md": f"- {RULE} <!-- {learning} -->\n"})
    os.utime(project / "AGENTS.md", (time.time(), time.time()))

    assert ids_in(agent.prompt("Go on")) == [learning]
    assert ids_in(context_of(agent.send("SubagentStart", agent_type="general-purpose"))) == [learning]


def test_an_adopted_rule_goes_to_those_that_lack_its_file(chain, project):
    write(
        project,
        {"CLAUDE.md": "\ufeffNever:\r\n\r\n- [skip](a.md) hooks\r\n- **force**\r\n  push\r\n", "AGENTS.md": MINE},
    )
    adopted = {"folder": repo_notes(project), "adopted_from": "CLAUDE.md"}
    general = add_note(chain, "Never skip hooks", adopted_text="Never: skip hooks", **adopted)
    guard = {"commands": ["git push"], "adopted_text": "Never: force push", **adopted}
    on_push = add_note(chain, "Never force push", **guard)

    def told(client):
        agent = Agent(chain, project, client)
        return opening(agent) + ids_in(agent.shell("git push"))

    assert [told(client) for client in CLIENTS] == [[], *[[general, on_push]] * 3]
    write(project, {"CLAUDE.md": "Never:\n\n- skip hooks\n"})
    assert told("claude") == [on_push]


def test_a_loaded_rules_check_holds(chain, project):
    write(project, {"CLAUDE.md": f"- {RULE}\n"})
    adopted = {"adopted_from": "CLAUDE.md", "adopted_text": RULE}
    add_note(chain, RULE, folder=repo_notes(project), commands=["npm install"], enforce="block", **adopted)
    agent = Agent(chain, project)

    assert opening(agent) == []
    assert agent.attempt("npm install")[0] == "deny"


def test_of_auto_memory_only_the_index_is_loaded(chain, project, user_home):
    folder = f".claude/projects/{re.sub('[^A-Za-z0-9]', '-', str(project))}/memory"
    write(user_home, {f"{folder}/MEMORY.md": f"- {RULE}\n", f"{folder}/dates.md": "Write dates in UTC\n"})
    add_note(chain, RULE, folder=memory_of(chain), adopted_from=f"~/{folder}/MEMORY.md", adopted_text=RULE)
    adopted = {"adopted_from": f"~/{folder}/dates.md", "adopted_text": "Write dates in UTC"}
    in_note = add_note(chain, "Write dates in UTC", folder=memory_of(chain), **adopted)

    assert opening(Agent(chain, project)) == [in_note]


@pytest.mark.parametrize("file", ["db/CLAUDE.md", ".claude/rules/sql/db.md"])
def test_an_adopted_scoped_rule_comes_from_its_file_on_a_read(chain, project, file):
    header = "---\npaths: db/**/*.{sql,py}\n---\n" if "rules" in file else ""
    write(project, {file: f"{header}- {SCOPED}\n"})
    adopted = {"adopted_from": file, "adopted_text": SCOPED}
    learning = add_note(chain, SCOPED, folder=repo_notes(project), paths=["db/**"], **adopted)

    assert use(Agent(chain, project), "Read", project / "db/1.sql") == []
    assert ids_in(Agent(chain, project).shell("rm db/1.sql")) == [learning]
    assert ids_in(Agent(chain, project, "codex").shell("cat db/1.sql")) == [learning]


@pytest.fixture
def exported(chain, project):
    write(project, {"db/1.sql": "select 1;\n"})
    learning = write_note(repo_notes(project), SCOPED, paths=["db/**", "!**/*.txt"])
    publish(chain.home)
    chain.run("export", "claude", cwd=project)
    return learning


def test_an_export_is_not_repeated_to_the_client_that_loads_it(chain, project, exported):
    for tool in ("Read", "Edit", "Write"):
        agent = Agent(chain, project)
        assert use(agent, tool, project / "db/1.sql") == []
        assert agent.shell("rm db/1.sql") == ""
    for line in ("cat db/1.sql", "head -n 5 db/1.sql", "sed -n '1,5p' db/1.sql"):
        assert Agent(chain, project).shell(line) == ""
    assert Agent(chain, project).prompt("Fix db/1.sql") == ""


def test_an_export_that_was_not_loaded_is_sent(chain, project, exported):
    for line in ("echo x >> db/1.sql", "cat db/1.sql | wc -l", "sed -i s/1/2/ db/1.sql"):
        assert ids_in(Agent(chain, project).shell(line)) == [exported]
    assert ids_in(Agent(chain, project).prompt("Create db/2.sql")) == [exported]
    assert ids_in(Agent(chain, project, "codex").shell("cat db/1.sql")) == [exported]

    refused = Agent(chain, project)
    assert use(refused, "Read", project / "db/1.sql", ["PreToolUse"]) == []
    assert ids_in(refused.shell("rm db/1.sql")) == [exported]

    old = Agent(chain, project)
    old.env["AI_AGENT"] = "claude-code_2-1-100_harness"
    assert use(old, "Write", project / "db/2.sql") == [exported]

    (project / "web").mkdir()
    assert use(Agent(chain, project / "web"), "Read", project / "db/1.sql") == [exported]


@pytest.mark.parametrize(("old", "new"), [("applied", "old"), ("db/**/*", "lib/**/*"), ("*.txt", "*.sql")])
def test_a_stale_export_is_sent(chain, project, exported, old, new):
    (file,) = project.glob(".claude/rules/*")
    file.write_text(file.read_text().replace(old, new))

    assert use(Agent(chain, project), "Read", project / "db/1.sql") == [exported]


def test_which_clients_lack_a_written_rule(project, user_home):
    files = {
        "AGENTS.md": "- Always use tabs\n",
        "CLAUDE.md": "- Never push on Fridays\n",
        "db/CLAUDE.md": "- Never drop a table\n",
        ".claude/rules/web.md": '---\npaths: ["web/**/*.{ts,tsx}"]\n---\n- Never use any\n',
        ".cursor/rules/py.mdc": "---\nglobs: *.py\n---\n- Always sort imports\n",
    }
    write(project, files)
    write(user_home, {".claude/settings.json": "{}", ".codex/config.toml": ""})
    clients = ClientsInUse(str(project))

    lacking = {
        rule.file: {"claude", "codex"} & set(clients.without(rule)) for rule in rules_on_file(str(project)).rules
    }

    assert [lacking[file] for file in files] == [{"claude"}, {"codex"}, {"codex"}, {"codex"}, {"claude", "codex"}]
