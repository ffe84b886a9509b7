"""Whatever people do, in whatever order, proposals move only as the table allows, and only approvals write."""

import random
from collections import Counter
from itertools import product
from types import SimpleNamespace

import pytest
from sqlmodel import select

from hub.errors import Refused
from hub.knowledge.notes import read_note
from hub.pipeline.proposals import lifecycle
from hub.pipeline.review.suggestions import set_suggestion
from hub.store.database import open_store
from hub.store.tables import Evidence, Journal, Proposal
from tests.support.chain import snapshot
from tests.support.loop import line

# What each command may do to the proposal that it names. Spelt out, so that a change to the table is a decision.
OPEN = ("draft", "approved", "failed")
MOVES = {
    "approve": {("draft", "approved")},
    "approve_with_check": {("draft", "approved")},
    "reject": {(status, "rejected") for status in OPEN},
    "edit": {("approved", "draft"), ("failed", "draft")},
    "reopen": {(status, "draft") for status in ("approved", "failed", "rejected", "undone")},
    "apply": {("approved", "applied"), ("failed", "applied")},
    "apply_on_full_disk": {("approved", "failed")},
    "undo": {("applied", "undone"), ("rejected", "draft")},  # the second takes back a merge
    "merge": {("draft", "rejected"), ("draft", "applied"), ("draft", "approved")},  # into a learning, it approves
    "split": {(status, "rejected") for status in (*OPEN, "undone")},
    "capture": set(),
}
# What a write may do to the other proposals about its rule: withdraw them, ask again, or undo them with it.
FOLLOWING = {*product(OPEN, ("rejected", "draft")), ("rejected", "draft"), ("applied", "undone")}
LESSONS = (
    "Freeze the clock in tests.",
    "Use pnpm to install packages.",
    "Never use pnpm to install packages.",
    "Name each migration after its table.",
)
CHECK = [{"kind": "command", "commands": ["yarn"]}]
SEED = 2
STEPS = 200


class Walk:
    """Runs random commands on one home, and checks each against what was there before."""

    def __init__(self, chain, store, repo, seed):
        self.chain = chain
        self.store = store
        self.repo = repo
        self.chance = random.Random(seed)
        self.captures = []
        self.taken = Counter()
        self.untried = set(product(MOVES, lifecycle.STATUSES))

    def rows(self, table):
        with self.store.reading() as session:
            return session.exec(select(table)).all()

    def proposals(self):
        return {row.id: row for row in sorted(self.rows(Proposal), key=lambda row: row.number)}

    def files(self):
        pipeline_state = (".chain-hub", "learnings/queue", "learnings/archive", "learnings/drafts")
        return snapshot(self.chain.root, pipeline_state), snapshot(self.repo, [".git/"])

    def step(self):
        before = self.proposals()
        files = self.files()
        command, target = self.pick(list(before.values()))
        getattr(self, command)(target)

        after = self.proposals()
        moves = self.check_moves(command, target, before, after)
        self.check_state(after)
        self.check_checks(command, target, before, after)
        if self.files() != files:
            assert moves & {("approved", "applied"), ("failed", "applied"), ("applied", "undone"), ("draft", "applied")}

    def pick(self, proposals):
        """Try each command on each status as soon as it can; otherwise choose a move that gets the walk further."""
        choices = list(product(MOVES, proposals))
        untried = [(command, row) for command, row in choices if (command, row.status) in self.untried]
        if untried:
            command, row = self.chance.choice(untried)
            self.untried.remove((command, row.status))
            return command, row
        far = ["approve", "apply_on_full_disk", "apply", "undo"]  # failed and undone take several steps to reach
        command = self.chance.choice([*MOVES, *far])
        sources = {source for source, _ in MOVES[command]}
        fitting = [row for row in proposals if row.status in sources]
        if command == "undo":
            fitting = [row for row in fitting if row.status == "applied" or row.merged_into]
        return (command, self.chance.choice(fitting)) if fitting else ("capture", None)

    def check_moves(self, command, target, before, after):
        assert before.keys() <= after.keys()
        moves = set()
        for key, row in after.items():
            if key not in before:
                assert command in ("capture", "split") and row.status in ("draft", "rejected")
            elif row.status != before[key].status:
                move = (before[key].status, row.status)
                if target and key == target.id:
                    assert move in MOVES[command]
                    moves.add(move)
                    self.taken[command] += 1
                else:
                    assert move in FOLLOWING and (before[key].subject_id or row.merged_into == target.id)
        if command == "split" and len(after) > len(before):
            self.taken[command] += 1
        return moves

    def check_state(self, proposals):
        evidence = self.rows(Evidence)
        assert sorted(row.capture_id for row in evidence) == sorted(self.captures)
        assert self.rows(Journal) == []
        counts = Counter(row.proposal_id for row in evidence)
        for row in proposals.values():
            is_approved = row.status in ("approved", "failed", "applied", "undone")
            assert is_approved or row.status in ("draft", "rejected")
            assert bool(row.approved_digest) == is_approved
            assert bool(row.applied_at) == (row.status == "applied")
            assert row.status == "rejected" or not row.merged_into
            assert row.evidence_count == counts[row.id]
        notes = {file.stem for file in self.chain.user_home.rglob("L-*.md")}
        written = [row for row in proposals.values() if row.status == "applied" and row.action != "reinforce"]
        assert notes == {row.learning_id for row in written}

    def check_checks(self, command, target, before, after):
        """A check comes only from accepting one, or from the learning that a proposal is about; its note has it."""
        for key, row in after.items():
            assert (row.enforce == "pause") == bool(row.check)
            if row.check and key in before and not before[key].check:
                assert key == target.id or row.action == "reinforce"
                assert command == "approve_with_check" or row.subject_id
            if row.status == "applied" and row.action != "reinforce":
                note = read_note(self.chain.home.path(row.note_file))
                assert (list(note.check) or None, note.enforce) == (row.check, row.enforce)
        if command == "approve_with_check" and target.status != after[target.id].status:
            assert after[target.id].check == CHECK

    def run(self, *args):
        self.chain.run(*args, cwd=self.repo, status=None)

    def capture(self, _):
        for _ in range(2):
            fields = {"id": f"C-{len(self.captures):012}"}
            if self.chance.random() < 0.5:
                fields["repo_hint"] = "api"
            summary = self.chance.choice(LESSONS)
            if self.captures and self.chance.random() < 0.3:
                fields["same_as"] = self.chance.choice(self.captures)
                summary = f"Keep to convention {len(self.captures)}."
            self.chain.queue(line(summary, **fields))
            self.captures.append(fields["id"])
        self.chain.run("reflect", "--improve", cwd=self.repo)

    def approve(self, proposal):
        set_suggestion(self.store, proposal.id, CHECK, {})
        self.run("approve", proposal.id, "--confirm", self.chance.choice(["--append", "--append", "--update"]))

    def approve_with_check(self, proposal):
        set_suggestion(self.store, proposal.id, CHECK, {})
        self.run("approve", proposal.id, "--confirm", "--with-check", self.chance.choice(["--append", "--update"]))

    def edit(self, proposal):
        changes = [f"--priority={proposal.priority + 1}", "--destination=memory", "--destination=hub", "--path=src/**"]
        self.run("edit", proposal.id, self.chance.choice(changes))

    def reject(self, proposal):
        self.run("reject", proposal.id)

    def reopen(self, proposal):
        self.run("reopen", proposal.id)

    def apply(self, proposal):
        self.run("apply", proposal.id)

    def apply_on_full_disk(self, proposal):
        def fail(path, text):
            raise OSError(28, "No space left on device", path)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("hub.pipeline.write.journal.rewrite", fail)
            self.apply(proposal)

    def undo(self, proposal):
        self.run("undo", proposal.id)

    def merge(self, proposal):
        other = self.chance.choice(list(self.proposals().values()))
        self.run("merge", proposal.id, other.learning_id if other.status == "applied" else other.id)

    def split(self, proposal):
        self.run("split", proposal.id)


def test_no_sequence_of_commands_leaves_the_table_or_writes_unapproved(chain, repo, skill):
    with open_store(chain.home) as store:
        walk = Walk(chain, store, repo, SEED)
        for _ in range(STEPS):
            walk.step()
    assert not walk.untried, "the walk must have tried each command on each status"
    assert set(walk.taken) == set(MOVES) - {"capture"}, "the walk must have had each command take effect"


def test_a_transition_is_refused_from_any_status_that_it_does_not_list():
    transitions = [value for value in vars(lifecycle).values() if isinstance(value, lifecycle.Transition)]
    assert [each for each in transitions if each.target == "approved"] == [lifecycle.APPROVE]
    for transition in transitions:
        for status in set(lifecycle.STATUSES) - set(transition.sources):
            proposal = SimpleNamespace(id="P-1", status=status, decided_by=None)
            with pytest.raises(Refused, match="is already"):
                lifecycle.move(proposal, transition)
            assert proposal.status == status


def test_pending_is_a_name_for_the_stored_status(chain):
    proposal = chain.propose("Freeze the clock in tests.")
    assert [row["id"] for row in chain.json("proposals", "--status", "pending")] == [proposal["id"]]
    assert "is already pending" in chain.run("reopen", proposal["id"], status=1).stderr
