"""The human turns that no model has read yet, in the batches in which they would be sent."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from hub.home.clock import iso
from hub.home.progress import Progress, silently
from hub.home.text import counted
from hub.pipeline.intake.earlier import EarlierCaptures
from hub.pipeline.intake.human_turns import HumanTurn, turn_for_a_model
from hub.pipeline.intake.scan import Selection
from hub.transcripts.ledger import Ledger, capture_id_for, open_ledger, stamp_of
from hub.transcripts.sessions import open_transcript, status_of
from hub.transcripts.turns import Prompt, Watch, turns

TURNS_IN_A_CALL = 50
_CHARS_IN_A_CALL = 140_000


@dataclass
class Unread:
    turns: list[HumanTurn] = field(default_factory=list)  # what this run would send, by project and then by time
    files: dict[str, str] = field(default_factory=dict)  # the transcript of each turn, by its id
    beyond: int = 0  # older turns that the bound on calls leaves for another run
    most_calls: int | None = None
    again: bool = False  # they may have been answered before

    @property
    def calls(self) -> int:
        return len(list(batches(self.turns)))

    def account(self, model: str) -> str:
        """Say who gets what, for the user's consent."""
        projects = Counter(turn.place.name or "no project" for turn in self.turns)
        clients = Counter(turn.session.client for turn in self.turns)
        lines = [
            f"Model     {model}",
            f"Gets      {counted(len(self.turns), 'turn')} that you typed, each with the agent's commands, edits and"
            " words around it, and the rules that apply there; secrets are masked",
            f"Projects  {_tally(projects)}",
            f"Clients   {_tally(clients)}",
            f"Calls     about {self.calls:,}",
        ]
        return "\n".join(lines)


def unread_turns(
    selection: Selection,
    *,
    most_calls: int | None = None,
    again: bool = False,
    dry_run: bool = False,
    progress: Progress = silently,
) -> Unread:
    """Return the newest turns that fit `most_calls`. With `again`, also those that a model has answered."""
    unread = Unread(most_calls=most_calls, again=again)
    found: dict[str, HumanTurn] = {}
    finished = {}
    with open_ledger(selection.home, keep=False) as ledger:
        stamps = {} if again else ledger.answered_files()
        dismissed = _dismissed(selection, ledger.settled())
        for done, path in enumerate(selection.paths):
            progress(done, len(selection.paths))
            with suppress(OSError):  # the scan itself names the files that cannot be read
                status = status_of(path)
                if stamps.get(path) == stamp_of(status) or not selection.is_recent(iso(status.st_mtime)):
                    continue
                in_file = _turns_in(selection, path)
                if in_file is None:
                    continue
                left = _left_to_read(in_file, dismissed, ledger, again=again)
                if not left:
                    finished[path] = stamp_of(status)
                found |= _recent(selection, left)
                unread.files |= {turn.id: path for turn in left}
    if finished and not dry_run:
        with open_ledger(selection.home) as ledger:
            ledger.mark_answered(finished)
    unread.turns = _newest(list(found.values()), most_calls)
    unread.beyond = len(found) - len(unread.turns)
    return unread


def batches(waiting: Sequence[HumanTurn], most_turns: int = TURNS_IN_A_CALL) -> Iterator[list[HumanTurn]]:
    batch: list[HumanTurn] = []
    size = 0
    for turn in waiting:
        if batch and (len(batch) == most_turns or size + _size(turn) > _CHARS_IN_A_CALL):
            yield batch
            batch, size = [], 0
        batch.append(turn)
        size += _size(turn)
    if batch:
        yield batch


def _turns_in(selection: Selection, path: str) -> list[HumanTurn] | None:
    """Return the session's human turns, or None if it is not for a model to read."""
    transcript = open_transcript(path)
    if transcript is None or transcript.is_drafting or not selection.open_to_a_model(transcript.session.cwd):
        return None
    if transcript.is_history and not selection.histories.is_users(path):
        return None
    session = transcript.session
    place = selection.place_of(session.cwd)
    followed = turns(transcript.events(), Watch(), session.cwd, place.checkout.root if place.checkout else None)
    found = []
    for turn in followed:
        if isinstance(turn, Prompt):
            as_it_stood, its_place = selection.setting_of(session, turn.cwd)
            if selection.open_to_a_model(as_it_stood.cwd):
                found.append(turn_for_a_model(turn, as_it_stood, its_place))
    return found


def _left_to_read(found: list[HumanTurn], dismissed: set[str], ledger: Ledger, *, again: bool) -> list[HumanTurn]:
    left = [turn for turn in found if turn.id not in dismissed]
    return left if again else [turn for turn in left if not ledger.is_answered(turn.id)]


def _recent(selection: Selection, found: list[HumanTurn]) -> dict[str, HumanTurn]:
    return {turn.id: turn for turn in found if selection.is_recent(turn.at)}


def _dismissed(selection: Selection, settled: set[str]) -> set[str]:
    captured = EarlierCaptures(selection.home).ids if settled else set()
    return {finding_id for finding_id in settled if capture_id_for(finding_id) not in captured}


def _newest(found: list[HumanTurn], most_calls: int | None) -> list[HumanTurn]:
    """Keep the newest turns that fit, each project's in order, so that the model sees a change of mind."""
    found.sort(key=lambda turn: (turn.at or "", turn.session.id))
    if most_calls is not None:
        fitting = sum(map(len, list(batches(found[::-1]))[:most_calls]))
        found = found[len(found) - fitting :]
    began: dict[str, int] = {}
    for position, turn in enumerate(found):
        began.setdefault(turn.session.id, position)
    return sorted(found, key=lambda turn: (turn.place.name or "", began[turn.session.id]))


def _size(turn: HumanTurn) -> int:
    return sum(map(len, [turn.text, turn.said, turn.reply, *turn.before, *turn.after]))


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{name} ({count:,})" for name, count in counts.most_common())
