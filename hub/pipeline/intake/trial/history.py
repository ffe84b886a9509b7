"""The third test of a check: how often it would have fired in a project's past sessions and recent commits."""

import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from hub.checks.check import COMMAND, CONTENT, FILE, STEP, Breach, Check
from hub.checks.inspection import Inspection, inspect_diff
from hub.checks.keys import Probe, check_entries
from hub.checks.steps import Steps
from hub.checks.touched import TouchedFile
from hub.delivery.diffs.repository import Commit
from hub.home.clock import iso, now
from hub.language.words import content_words
from hub.pipeline.intake.trial.exchange import Exchange
from hub.pipeline.intake.trial.past import Past, Session
from hub.pipeline.intake.trial.verdict import Clauses, check_for, describe_act
from hub.transcripts.replay import is_in, seconds
from hub.transcripts.rounds import Call

COMMANDS, EDITS, COMMITS = "commands", "edits", "commits"
_SAMPLED = {COMMAND: (COMMANDS,), FILE: (EDITS,), CONTENT: (EDITS,), STEP: (COMMANDS, EDITS)}
_FEWEST_SAMPLES = 20
_LARGE_SHARE = 0.4
_MOST_EXAMPLES = 5
# These bounds keep a review quick. The samples count only what was really tried.
_MOST_FILES = 1000  # transcripts whose first lines are read
_MOST_SESSIONS = 30  # of a project
_MOST_BYTES = 24 << 20
_MOST_CALLS = 2000
_SECONDS_FOR_A_CHECK = 2  # on the sessions, and again on the commits


@dataclass
class Replay:
    samples: Counter[str] = field(default_factory=Counter)
    fired: Counter[str] = field(default_factory=Counter)
    _examples: list[tuple[float, str, Breach]] = field(default_factory=list)

    def count(self, kind: str, breaches: list[Breach], at: float, where: str) -> None:
        self.samples[kind] += 1
        if breaches:
            self.fired[kind] += 1
            self._examples.append((at, where, breaches[0]))

    def examples(self) -> list[dict[str, str | None]]:
        newest = sorted(self._examples, key=lambda example: -example[0])[:_MOST_EXAMPLES]
        return [{"when": iso(at) if at else None, "where": where, "what": describe_act(by)} for at, where, by in newest]

    def fired_since(self, moment: float) -> int:
        """Return how often it was broken since then. An edit and its commit are one breach, so the two never add up."""
        recent = Counter(where.startswith("commit") for at, where, _ in self._examples if at >= moment)
        return max(recent.values(), default=0)

    def objection(self) -> str | None:
        """Return why the check is withheld, if it fires on a large share of the work that was accepted."""
        shares = [(kind, self.fired[kind], total) for kind, total in self.samples.items()]
        shares.append(("acts and commits", self.fired.total(), self.samples.total()))
        for kind, fired, total in shares:
            if total >= _FEWEST_SAMPLES and fired >= _LARGE_SHARE * total:
                return f"It would have stopped {fired:,} of {total:,} past {kind} that nobody corrected."
        return None


@dataclass
class _Sample:
    call: Call
    inspection: Inspection
    round: int
    is_last: bool = False  # the agent finished after it

    @cached_property
    def probe(self) -> Probe:
        return Probe(self.inspection)

    def kind_among(self, kinds: set[str]) -> str | None:
        if EDITS in kinds and self.inspection.touched:
            return EDITS
        return COMMANDS if COMMANDS in kinds and self.inspection.runs else None


class History:
    """One project's past, or with no name every project's sessions. It is read once, for any number of checks."""

    def __init__(self, past: Past, name: str | None, project_id: str | None, root: str | None) -> None:
        self._past = past
        self._name = name
        self._project_id = project_id
        self._root = root

    def replay(self, rule: str, clauses: Clauses, corrections: Sequence[Exchange], until: float) -> Replay:
        """Try the check on what was accepted. Commits count up to the moment `until`."""
        return self._play(_Replaying(rule, check_for(rule, clauses), corrections), until)

    def breaches(self, rule: str, clauses: Clauses) -> Replay:
        """Try the check on all that was done, corrected or not, for a rule that stood all along."""
        return self._play(_Replaying(rule, check_for(rule, clauses), None), now() + 2)

    def _play(self, replaying: "_Replaying", until: float) -> Replay:
        for session, samples in self._sessions:
            replaying.play_session(session, samples)
        holds_for_diffs = any(clause.diff and clause.kind in (FILE, CONTENT) for clause in replaying.check.clauses)
        if self._root and holds_for_diffs:
            replaying.play_commits(self._past.repository(self._root).commits_before(until))
        return replaying.result

    @cached_property
    def _sessions(self) -> list[tuple[Session, list[_Sample]]]:
        found = []
        room = _MOST_CALLS
        for session in filter(None, map(self._past.session, islice(self._files(), _MOST_SESSIONS))):
            samples = _samples(session, room)
            found.append((session, samples))
            room -= len(samples)
            if room <= 0:
                break
        return found

    def _files(self) -> Iterator[str]:
        room = _MOST_BYTES
        for transcript in self._past.transcripts(islice(self._past.files, _MOST_FILES)):
            size = self._past.files[transcript.path].st_size
            is_ours = self._name is None or is_in(self._past.place(transcript), self._name, self._project_id)
            if is_ours and size <= room:
                room -= size
                yield transcript.path


def _samples(session: Session, most: int) -> list[_Sample]:
    """Return the session's first acts. One that was refused was not accepted, and is no sample."""
    numbered = ((number, call) for number, each in enumerate(session.rounds) for call in each.calls)
    acts = list(islice(((number, call) for number, call in numbered if call.is_act and not call.was_stopped), most))
    calls = [call for _, call in acts]
    inspections = session.inspected(calls, session.files_before(calls))
    samples = [_Sample(call, inspections[index], number) for index, (number, call) in enumerate(acts)]
    last_of_round = {sample.round: sample for sample in samples}
    for number, sample in last_of_round.items():
        sample.is_last = session.rounds[number].is_finished and len(samples) < most
    return samples


class _Replaying:
    def __init__(self, rule: str, check: Check, corrections: Sequence[Exchange] | None) -> None:
        """With None for `corrections`, a breach that was corrected counts too."""
        self.check = check
        self.result = Replay()
        self._rule_words = content_words(rule)
        self._corrections = corrections
        self._entries = check_entries(check)
        self._kinds = {kind for clause in check.clauses for kind in _SAMPLED[clause.kind]}
        self._seen: set[tuple[str, str]] = set()
        self._deadline: float | None = None

    def play_session(self, session: Session, samples: list[_Sample]) -> None:
        where = f"{session.transcript.session.client} session"
        steps = Steps()
        for sample in samples:
            if self._is_late():
                return
            breaches = self._breaches(sample.inspection, sample.probe)
            held = self._held(steps, sample)
            if held:
                steps = Steps()  # a step that is never taken is one breach, and not one at each later finish
            breaches += held
            kind = sample.kind_among(self._kinds)
            if kind is None or self._is_copy(sample.call):
                continue
            if not (breaches and self._was_corrected(session, sample.round, breaches[0])):
                self.result.count(kind, breaches, seconds(sample.call.tool.at), where)

    def play_commits(self, commits: Iterable[tuple[Commit, list[TouchedFile]]]) -> None:
        self._deadline = None  # a long history of sessions must not use up the commits' time
        for commit, touched in commits:
            if self._is_late():
                return
            inspection = inspect_diff(touched)
            breaches = self._breaches(inspection, Probe(inspection))
            self.result.count(COMMITS, breaches, commit.at, f"commit {commit.id[:7]}")

    def _is_late(self) -> bool:
        self._deadline = self._deadline or time.monotonic() + _SECONDS_FOR_A_CHECK
        return time.monotonic() > self._deadline

    def _breaches(self, inspection: Inspection, probe: Probe) -> list[Breach]:
        may_fire = any(key in probe.keys and probe.admits(key, needle) for key, needle in self._entries)
        return inspection.breaches(self.check) if may_fire else []

    def _held(self, steps: Steps, sample: _Sample) -> list[Breach]:
        held = steps.holding_call(self.check, sample.inspection)
        steps.call_ended([self.check], sample.inspection, sample.call.outcome)
        return held + steps.holding_finish(self.check) if sample.is_last else held

    def _is_copy(self, call: Call) -> bool:
        """Return whether the call was counted before: a forked session starts with a copy of its parent's."""
        if not (call.tool.id and call.tool.at):
            return False
        identity = (call.tool.id, call.tool.at)
        is_copy = identity in self._seen
        self._seen.add(identity)
        return is_copy

    def _was_corrected(self, session: Session, number: int, breach: Breach) -> bool:
        """Return whether a breach led up to a correction of this lesson, or the next turn speaks of it."""
        if self._corrections is None:
            return False
        for exchange in self._corrections:
            if exchange.session.transcript.path == session.transcript.path and number <= exchange.number:
                return True
        if number + 1 == len(session.rounds):
            return False
        typed = content_words(session.rounds[number + 1].typed[:2000])
        shared = typed & self._rule_words
        culprit = content_words(breach.line or os.path.basename(breach.subject.split()[0]))
        return bool(shared & culprit) or 2 * len(shared) >= len(self._rule_words) > 0
