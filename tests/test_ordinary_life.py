"""Whatever people do to their repositories between Chain's commands, three promises hold.

No hand-written word is lost, no project gets another's lesson, and no approved rule is out of force without a message.
CHAIN_TEST_LIVES sets how many lives are lived, and CHAIN_TEST_SEED which.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from hub.delivery.refresh import follow_files
from hub.doctor.in_force import lapse_diagnoses
from hub.home.projects import locate
from tests.support.chain import Chain, git, make_repo
from tests.support.delivery import Agent, context_of, notice_of

KILLER = Path(__file__).with_name("support") / "killing.py"
LIVES = int(os.environ.get("CHAIN_TEST_LIVES", "3"))
SEED = int(os.environ.get("CHAIN_TEST_SEED", "1"))
DAMAGE = {
    "delete": lambda text: None,
    "empty": lambda text: "",
    "cut short": lambda text: text[:90],
    "mistype the level": lambda text: text.replace("enforce: block", "enforce: blokc"),
    "mistype a key": lambda text: text.replace("applies_to:", "aplies_to:").replace("check:", "chekc:"),
    "mistype the command": lambda text: text.replace("[zap", "[zpa"),
    "switch off": lambda text: text.replace("status: active", "status: retired"),
}
FORMATTERS = {
    "wrap": lambda text: re.sub(r"(?m)^[-*] .*", lambda item: _wrapped(item[0]), text),
    "stars": lambda text: re.sub(r"(?m)^- ", "* ", text),
    "blank lines": lambda text: re.sub(r"\n([-*] )", r"\n\n\1", text),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
}

projects = st.sampled_from(["shop", "blog"])
picks = st.integers(0, 99)


def _wrapped(item):
    return textwrap.fill(item, 40, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False)


@dataclass
class Rule:
    project: str
    command: str
    proposal: str
    id: str = ""
    is_approved: bool = True  # until it is undone or retired
    is_edited: bool = False  # its line or its note, by hand
    was_told: bool = False  # since it last held
    sound: str | None = None  # its note, while that is damaged


@dataclass
class Repository:
    root: Path
    words: dict[str, str] = field(default_factory=dict)  # written by hand: in AGENTS.md, or in this learning's note


class Life(RuleBasedStateMachine):
    """`shop` has a remote and keeps its rules; `blog` has none, and its rules are in the home."""

    def __init__(self, folder, killer, monkeypatch):
        super().__init__()
        monkeypatch.setenv("HOME", str(folder))
        self.chain = Chain(folder)
        self.killer = killer
        self.numbers = count(100)
        self.rules = []
        self.strangers = []
        self.repositories = {}
        self.chain.run("init", "--no-model")
        for name, destination, remote in (("shop", "repo", "git@example.com:acme/shop.git"), ("blog", "memory", None)):
            root = make_repo(folder / name, {"AGENTS.md": f"# {name}\n\n- Greet{name} first\n"}, remote=remote)
            self.repositories[name] = Repository(root, {f"Greet{name}": "AGENTS.md"})
            self.chain.run("memory", "init", "--destination", destination, cwd=root)

    @initialize()
    def begin(self):
        for project in ("shop", "shop", "blog"):
            self.approve(project)

    # Decisions

    @rule(project=projects)
    def approve(self, project):
        new = self._propose(project)
        self._run(project, "approve", new.proposal, "--confirm", "--apply", "--append")
        self._settle(new)

    @rule(pick=picks, verb=st.sampled_from(["undo", "retire"]))
    def withdraw(self, pick, verb):
        """Chain may refuse, but only for the sake of a hand edit."""
        chosen = self._pick(pick)
        if chosen is None:
            return
        done = self._run(chosen.project, verb, chosen.proposal if verb == "undo" else chosen.id, status=None)
        if done.returncode == 0:
            is_whole = not chosen.sound
            self._withdrawn(chosen)
            left = self._agents_file(chosen.project).read_text()
            assert not is_whole or chosen.command not in left, "a part of its line stays"
        else:
            assert done.returncode == 1 and (chosen.is_edited or chosen.sound), "a needless refusal"

    @rule(project=projects, writes=st.integers(1, 8), edits=st.booleans())
    def kill_approving(self, project, writes, edits):
        new = self._propose(project)
        self._kill(project, writes, "approve", new.proposal, "--confirm", "--apply", "--append")
        if edits:
            self.write_paragraph(project)
        self._run(project, "status")
        self._settle(new)

    @rule(pick=picks, verb=st.sampled_from(["undo", "retire"]), writes=st.integers(1, 6), edits=st.booleans())
    def kill_withdrawing(self, pick, verb, writes, edits):
        chosen = self._pick(pick)
        if chosen is None or chosen.sound:
            return
        self._kill(chosen.project, writes, verb, chosen.proposal if verb == "undo" else chosen.id)
        if edits:
            self._annotate(chosen)
        self._run(chosen.project, "status")
        file = self._note_of(chosen)
        if not file.exists() or "status: retired" in file.read_text():
            self._withdrawn(chosen)

    # By hand

    @rule(project=projects)
    def write_paragraph(self, project):
        with self._agents_file(project).open("a") as file:
            file.write(f"\nAsk {self._word(project, 'AGENTS.md')} before a release.\n")

    @rule(pick=picks)
    def edit_line(self, pick):
        chosen = self._pick(pick)
        file = self._agents_file("shop")
        if chosen and f"{chosen.command} " in file.read_text():
            words = f"{chosen.command} (but for {self._word('shop', 'AGENTS.md')}) "
            file.write_bytes(file.read_bytes().replace(f"{chosen.command} ".encode(), words.encode(), 1))
            chosen.is_edited = True

    @rule(pick=picks)
    def annotate_note(self, pick):
        chosen = self._pick(pick)
        if chosen and not chosen.sound:
            self._annotate(chosen)

    @rule(pick=picks, how=st.sampled_from(sorted(DAMAGE)))
    def damage_or_mend_note(self, pick, how):
        chosen = self._pick(pick)
        if chosen is None:
            return
        file = self._note_of(chosen)
        if chosen.sound:
            text, chosen.sound = chosen.sound, None
        else:
            chosen.sound = file.read_text()
            text = DAMAGE[how](chosen.sound)
            self._forget_words(chosen)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.unlink() if text is None else file.write_text(text)

    @rule(how=st.sampled_from(sorted(FORMATTERS)))
    def format(self, how):
        file = self._agents_file("shop")
        file.write_bytes(FORMATTERS[how](file.read_text()).encode())

    # Places

    @rule(project=projects, is_replaced=st.booleans())
    def move(self, project, is_replaced):
        """An unrelated repository may then take the old path, and have its session first."""
        repository = self.repositories[project]
        old = repository.root
        repository.root = old.rename(old.with_name(f"moved{next(self.numbers)}"))
        if is_replaced:
            self.strangers.append(make_repo(old, {"other.txt": str(next(self.numbers))}))

    @rule(project=projects)
    def change_remote(self, project):
        root = self.repositories[project].root
        verb = "set-url" if git(root, "remote") else "add"
        git(root, "remote", verb, "origin", f"https://example.com/owner{next(self.numbers)}/{project}.git")

    @rule()
    def lose_cache(self):
        shutil.rmtree(self.chain.home.cache)

    # Branches

    @rule()
    def merge_branches(self):
        root = self.repositories["shop"].root
        if any(each.sound for each in self.rules if each.project == "shop"):
            return  # a committed `status: retired` is a decision
        branch = f"side{next(self.numbers)}"
        self._commit()
        git(root, "switch", "-c", branch)
        self.approve("shop")
        self._commit()
        git(root, "switch", "main")
        self.approve("shop")
        self._commit()
        try:
            git(root, "merge", branch, "-m", "Merge")
        except subprocess.CalledProcessError:
            self._run("shop", "rebuild")
            assert "<<<<<<<" not in self._agents_file("shop").read_text()
            self._commit()

    @rule()
    def visit_first_commit(self):
        root = self.repositories["shop"].root
        if any(each.sound for each in self.rules if each.project == "shop"):
            return
        self._commit()
        git(root, "switch", "-c", f"old{next(self.numbers)}", git(root, "rev-list", "--max-parents=0", "HEAD").strip())
        self._check_session("shop")
        git(root, "switch", "main")

    # The promises

    @invariant()
    def no_word_is_lost(self):
        for project, repository in self.repositories.items():
            for word, where in repository.words.items():
                file = self._agents_file(project) if where == "AGENTS.md" else self._notes(project) / f"{where}.md"
                assert file.exists() and word in file.read_text(), f"{word} is lost from {file}"

    @invariant()
    def each_rule_of_the_shop_has_one_line(self):
        text = self._agents_file("shop").read_text()
        for each in self.rules:
            if each.project == "shop" and each.is_approved:
                assert text.count(each.id) == 1, f"{each} in:\n{text}"

    @invariant()
    def rules_hold_in_their_project_alone_or_the_user_is_told(self):
        for root in self.strangers[-2:]:
            agent, context, _ = self._session(root)
            self._check_kept_out(agent, context, self.rules)
        for project in self.repositories:
            self._check_session(project)

    def _check_session(self, project):
        root = self.repositories[project].root
        agent, context, notice = self._session(root)
        self._check_kept_out(agent, context, [each for each in self.rules if each.project != project])
        if remedy := re.search(r"If it is, run `chain (memory init --same-as \S+)`", notice):
            self._run(project, *remedy[1].split())
            agent, _, notice = self._session(root)
        own = [each for each in self.rules if each.project == project]
        for each in own:
            self._check_rule(each, agent, notice)
        sound = [each for each in own if each.is_approved and not each.sound]
        if sound and project == "blog":  # the client reads the shop's rules in AGENTS.md
            newest = sound[-1]
            assert newest.id in Agent(self.chain, root).prompt(f"Run `{newest.command}`"), "no lesson was delivered"

    def _check_rule(self, each, agent, notice):
        holds = agent.attempt(f"{each.command} --now") is not None
        is_named = any(each.id in line and "not in force" in line for line in notice.split("\n"))
        assert each.is_approved or not holds, f"{each} was withdrawn, and still holds"
        if holds or not each.is_approved:
            assert not is_named or each.sound, f"a false alarm: {notice}"
            each.was_told = False
            return
        each.was_told |= is_named or re.search(r"\d more", notice) is not None
        assert each.was_told, f"{each} is silently off. The user saw: {notice!r}"
        assert any(each.id in diagnosis.detail for diagnosis in lapse_diagnoses(self.chain.home))

    def _check_kept_out(self, agent, context, rules):
        for each in rules:
            assert each.id not in context, f"{each} was delivered in {agent.cwd}"
        if rules:
            line = "; ".join(f"{each.command} --now" for each in rules)
            assert agent.attempt(line) is None, f"another project's rule holds in {agent.cwd}"

    def _session(self, root):
        """Start a session, let the refresh end, and ask about every rule's command."""
        agent = Agent(self.chain, root)
        replies = [agent.send("start")]
        follow_files(self.chain.home, str(root))
        replies.append(agent.send("prompt", prompt=" ".join(f"`{each.command}`" for each in self.rules)))
        return agent, "\n".join(map(context_of, replies)), "\n".join(map(notice_of, replies))

    # Plumbing

    def _run(self, project, *args, **options):
        done = self.chain.run(*args, cwd=self.repositories[project].root, **options)
        print(f"  chain {' '.join(args)}: {done.returncode} {done.stderr.strip()}")
        return done

    def _kill(self, project, writes, *args):
        order = [writes, str(self.repositories[project].root), self.chain.env, args]
        print(json.dumps(order), file=self.killer.stdin, flush=True)
        assert int(self.killer.stdout.readline()) in (0, 1, -9)

    def _propose(self, project):
        number = next(self.numbers)
        command = f"zap{number}"
        root = self.repositories[project].root
        summary = f"Never run {command} here, since it wipes store{number} and queue{number}"
        proposal = self.chain.propose(summary, cwd=root)["id"]
        # A rule with a scope gets no line in AGENTS.md, so the shop's rules have a check instead.
        check = json.dumps({"kind": "command", "commands": [command]})
        reach = ("--check", check) if project == "shop" else ("--command", command)
        self._run(project, "edit", proposal, *reach, "--enforce", "block")
        return Rule(project, command, proposal)

    def _settle(self, new):
        proposal = json.loads(self._run(new.project, "show", new.proposal, "--json").stdout)
        if proposal["status"] == "applied":
            new.id = proposal["learning_id"]
            self.rules.append(new)

    def _withdrawn(self, chosen):
        chosen.is_approved = False
        chosen.sound = None

    def _pick(self, pick):
        approved = [each for each in self.rules if each.is_approved]
        return approved[pick % len(approved)] if approved else None

    def _word(self, project, where):
        word = f"Word{next(self.numbers)}"
        self.repositories[project].words[word] = where
        return word

    def _forget_words(self, chosen):
        """Count what the user has destroyed by hand as no loss of Chain's."""
        repository = self.repositories[chosen.project]
        repository.words = {word: where for word, where in repository.words.items() if where != chosen.id}

    def _annotate(self, chosen):
        if self._note_of(chosen).exists():
            chosen.is_edited = True
            with self._note_of(chosen).open("a") as file:
                file.write(f"\nAsked for by {self._word(chosen.project, chosen.id)}.\n")

    def _commit(self):
        root = self.repositories["shop"].root
        git(root, "add", "-A")
        git(root, "commit", "--allow-empty", "-m", "Work")

    def _agents_file(self, project):
        return self.repositories[project].root / "AGENTS.md"

    def _notes(self, project):
        root = self.repositories[project].root
        if project == "shop":
            return root / ".chain-hub/learnings"
        return Path(locate(self.chain.home, str(root)).project.folder(self.chain.home))

    def _note_of(self, chosen):
        return self._notes(chosen.project) / f"{chosen.id}.md"


@pytest.fixture
def killer():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, KILLER], text=True, **pipes) as process:
        yield process


@pytest.mark.slow
def test_one_life_with_every_kind_of_step(tmp_path, killer, monkeypatch):
    """A few random lives may leave out a kind of step, or the pairs in which a safeguard acts."""
    life = Life(tmp_path / "user", killer, monkeypatch)
    steps = [
        (life.begin,),
        (life.format, "wrap"),
        (life.edit_line, 0),
        (life.withdraw, 0, "retire"),
        (life.withdraw, 0, "undo"),
        (life.annotate_note, 2),
        (life.withdraw, 2, "undo"),
        (life.move, "blog", True),
        (life.merge_branches,),
        (life.format, "wrap"),
        (life.withdraw, 4, "retire"),
        (life.change_remote, "shop"),
        (life.kill_withdrawing, 1, "undo", 2, True),
        (life.move, "shop", True),
        (life.kill_withdrawing, 3, "retire", 3, False),
        (life.visit_first_commit,),
        (life.kill_approving, "shop", 4, True),
        (life.lose_cache,),
        (life.damage_or_mend_note, 0, "mistype the command"),
        (life.damage_or_mend_note, 2, "delete"),
    ]
    for step, *arguments in steps:
        print(step.__name__, *arguments)
        step(*arguments)
        life.no_word_is_lost()
        life.each_rule_of_the_shop_has_one_line()
        life.rules_hold_in_their_project_alone_or_the_user_is_told()


def test_random_lives(tmp_path_factory, killer, monkeypatch):
    @seed(SEED)
    def life():
        return Life(tmp_path_factory.mktemp("life"), killer, monkeypatch)

    # Ids are random and a life takes seconds, so a failure is printed as it is, and not shrunk.
    options = {"phases": [Phase.generate], "suppress_health_check": list(HealthCheck), "derandomize": False}
    run_state_machine_as_test(life, settings=settings(max_examples=LIVES, stateful_step_count=12, **options))
