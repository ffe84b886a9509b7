"""Nothing captured is lost, whatever races or is killed. Every process here is a real one."""

import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support import chain as support
from tests.support.loop import SKILL, bullets, evidence_ids, line

KILLER = Path(support.__file__).with_name("killing.py")


def each_death(chain, *args):
    """Runs the command from the same start again and again, killed one write later each time."""
    saved = shutil.copytree(chain.root, chain.user_home / "saved")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, KILLER, *args], env=os.environ | chain.env, **pipes) as killer:
        for step in itertools.count(1):
            print(step, file=killer.stdin, flush=True)
            if (status := int(killer.stdout.readline())) != -signal.SIGKILL:
                assert (status, step > 3) == (0, True)
                return
            yield
            shutil.rmtree(chain.root)
            shutil.copytree(saved, chain.root)


@pytest.mark.both_databases
def test_four_writers_and_two_reflects_lose_nothing(chain):
    def write(writer):
        flags = ("capture", "--event", "note", "--json", "--summary")
        return [json.loads(chain.spawn(*flags, f"Lesson {writer} {n}").stdout)["id"] for n in range(15)]

    def reflect(writers):
        while not all(writer.done() for writer in writers):
            chain.spawn("reflect")

    with ThreadPoolExecutor(6) as pool:
        writers = [pool.submit(write, writer) for writer in range(4)]
        for reflecting in [pool.submit(reflect, writers) for _ in range(2)]:
            reflecting.result()
    for process in [chain.start("reflect", "--improve") for _ in range(2)]:
        assert (process.communicate()[1], process.returncode) == ("", 0)

    assert sorted(evidence_ids(chain)) == sorted(key for writer in writers for key in writer.result())


@pytest.mark.parametrize("args", [("reflect",), ("reflect", "--improve"), ("inbox", "--clean-up")], ids=" ".join)
@pytest.mark.slow
def test_a_kill_at_any_step_of_reflect_or_generate_loses_nothing(chain, args):
    chain.run("status")
    chain.queue(line("Freeze the clock"), line("Freeze the clock"), {"summary": "Session ended"}, "{torn")
    chain.capture("Name each fixture after its state")
    for _ in each_death(chain, *args):
        chain.capture("Tag each release")
        chain.run("reflect")
        chain.run("inbox", "--restore")
        chain.run("reflect", "--improve")
        assert sorted(len(row["evidence"]) for row in chain.json("proposals")) == [1, 1, 1, 2]
        assert len(list((chain.root / "learnings/quarantine").glob("*.jsonl"))) == 1
        assert list(Path(chain.home.queue).glob("*.jsonl")) == []


@pytest.mark.parametrize("command", ["apply", "undo"])
def test_a_kill_at_any_step_of_apply_or_undo_is_finished_by_the_next(chain, skill, command):
    proposal = chain.propose("Freeze the clock", "--skill", "testing")
    chain.run("approve", proposal["id"], "--confirm", *(["--apply"] if command == "undo" else []))
    written = f"{SKILL}\n## Recent Learnings\n\n- Freeze the clock <!-- {proposal['learning_id']} -->\n"
    for _ in each_death(chain, command, proposal["id"]):
        assert skill.read_text() in (SKILL, written)
        skill.write_text("Mine.\n" + skill.read_text())
        chain.run(command, proposal["id"], status=None)

        expected = ("applied", written, 2) if command == "apply" else ("undone", SKILL, 0)
        status = chain.json("show", proposal["id"])["status"]
        assert (status, skill.read_text().removeprefix("Mine.\n"), len(os.listdir(chain.home.notes))) == expected
        assert os.listdir(skill.parent) == ["SKILL.md"]


@pytest.mark.slow
def test_a_hundred_approvals_from_four_processes_give_a_hundred_lines(chain, repo):
    chain.queue(*(line(f"Keep module m{n} under review", repo_hint="api") for n in range(100)))
    chain.run("reflect", "--improve")
    ids = [row["id"] for row in chain.json("proposals")]

    processes = [chain.start("approve", *ids[n::4], "--confirm", "--append", "--apply", cwd=repo) for n in range(4)]

    assert [(process.communicate()[1], process.returncode) for process in processes] == [("", 0)] * 4
    assert len(set(bullets(repo / "AGENTS.md"))) == len(bullets(repo / "AGENTS.md")) == 100
    assert (repo / "AGENTS.md").read_text().count("## Agent Learnings") == 1


@pytest.mark.both_databases
def test_two_applies_of_the_same_proposals_write_each_once(chain, skill):
    chain.queue(*(line(f"Keep module m{n} under review") for n in range(20)))
    chain.run("reflect", "--improve")
    chain.run("approve", *(row["id"] for row in chain.json("proposals")), "--confirm", "--append")

    results = [json.loads(process.communicate()[0]) for process in [chain.start("apply", "--json") for _ in range(2)]]

    assert sum(result["applied"] for result in results) == len(bullets(skill)) == 20
