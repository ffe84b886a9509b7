"""Reads one transcript from where it was left off, and judges its turns with no language model."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice

from hub.clients.events import TranscriptHeader
from hub.home.ids import derived_id
from hub.home.paths import Home
from hub.home.projects import Place
from hub.home.settings import settings_or_defaults
from hub.home.text import folded, one_line
from hub.judge.lasting import Verdict, is_trivial, judge_turns
from hub.pipeline.intake.earlier import EarlierCaptures
from hub.pipeline.intake.human_turns import HumanTurn, human_turn, turn_id, utc_time
from hub.transcripts.ledger import Cursor, Finding, stamp_of
from hub.transcripts.redacted import head
from hub.transcripts.sessions import Transcript, status_of
from hub.transcripts.turns import Prompt, Suspicion, Watch, turns

_TURNS_AT_ONCE = 128
_SOME_RECORDS = 4  # fewer may be the bookkeeping of a session in which nothing was said

SettingOf = Callable[[TranscriptHeader, str | None], tuple[TranscriptHeader, Place]]  # by a turn's own folder


@dataclass
class FileFindings:
    cursor: Cursor = field(default_factory=Cursor)
    findings: list[Finding] = field(default_factory=list)
    turns: set[str] = field(default_factory=set)  # the ids of the human turns that said anything
    unreadable: int = 0  # lines
    unknown: Counter[str] = field(default_factory=Counter)  # records, by their kind
    is_opaque: bool = False  # it has unknown records, and nothing else that Chain could read


class LocalJudge:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._excerpt_limit: int = settings_or_defaults(home)["maxExcerptChars"]
        self.earlier = EarlierCaptures(home)

    def read_on(
        self, transcript: Transcript, cursor: Cursor, setting_of: SettingOf, reached: Callable[[int], None]
    ) -> FileFindings:
        session = transcript.session
        _, place = setting_of(session, None)
        stamp = stamp_of(status_of(transcript.path))
        reading = transcript.reading(cursor.position, reached)
        watch = Watch() if reading.restarted else Watch.restored(cursor.watch)
        stream = turns(reading, watch, session.cwd, place.checkout.root if place.checkout else None)
        found = FileFindings()
        while batch := list(islice(stream, _TURNS_AT_ONCE)):
            prompts = [turn for turn in batch if isinstance(turn, Prompt) and not is_trivial(turn.text)]
            human = [human_turn(prompt, *setting_of(session, prompt.cwd)) for prompt in prompts]
            found.turns.update(turn.id for turn in human)
            found.findings += self._judge(human)
            # A history leaves out calls and results, so it cannot belie a claim.
            claims = [turn for turn in batch if isinstance(turn, Suspicion) and not transcript.is_history]
            found.findings += [self._suspicious(claim, *setting_of(session, claim.cwd)) for claim in claims]
        found.cursor = Cursor(stamp, reading.position, watch.saved())
        found.unreadable = reading.unreadable
        found.unknown = reading.unknown
        found.is_opaque = reading.restarted and not reading.was_understood and reading.unknown.total() >= _SOME_RECORDS
        return found

    def _judge(self, human: list[HumanTurn]) -> list[Finding]:
        verdicts = judge_turns(self._home, [(turn.text, turn.setting) for turn in human])
        judged = zip(human, verdicts, strict=True)
        return self.earlier.sift([(turn, self._in_turn(turn, verdict)) for turn, verdict in judged])

    def _in_turn(self, turn: HumanTurn, verdict: Verdict) -> list[Finding]:
        limit = self._excerpt_limit
        if verdict.candidate and not verdict.rules:
            score = verdict.score
            return [
                turn.finding(turn.id, "candidate", verdict.candidate, verdict.reason, excerpt_limit=limit, score=score)
            ]
        findings = []
        for rule in verdict.rules:
            # Deciding on a finding that has the turn's id decides on the whole turn.
            finding_id = turn.id if len(verdict.rules) == 1 else derived_id("T", f"{turn.id} {folded(rule)}".encode())
            findings.append(turn.finding(finding_id, "correction", rule, verdict.reason, excerpt_limit=limit, score=1))
        return findings

    def _suspicious(self, claim: Suspicion, session: TranscriptHeader, place: Place) -> Finding:
        excerpt = f"{claim.evidence}\nAgent: {claim.text}"
        return Finding(
            id=turn_id(session, "suspicious", claim.key, claim.text),
            kind="suspicious",
            text=claim.text,
            reason=claim.reason + (" (a subagent)" if session.subagent or claim.delegated else ""),
            client=session.client,
            session_id=session.id,
            at=utc_time(claim.at),
            cwd=session.cwd,
            project=place.name,
            summary=one_line(claim.lesson),
            excerpt=head(excerpt, self._excerpt_limit) if self._excerpt_limit else "",
        )
