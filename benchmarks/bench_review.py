"""The keys that clear a queue of 20 in `chain review`, pressed on a real pseudo-terminal and with no language model.

Two queues, each made by taking its input in order until 20 proposals wait, in linked projects:

- Captures: `tests/samples/week-of-captures.jsonl`, with its noise and repeats. It is unlabelled: wordings stay.
- Transcripts: each turn of `data/turns-held-out.jsonl` is a session, and `chain scan` captures the user's own words.

The reviewer rejects what is no rule (noise, or a turn that is not labelled lasting), accepts a suggested reach, merges
a repeat, replaces a rule that conflicts, and otherwise takes the default. They clear a wording and type the labelled
rule in full if Chain marks it as not yet a rule, or if it is over twice as long as that rule. Labels are a model's.
Every key counts, Enter and the final `q` too. Reading is not measured.

To have a language model read the transcripts: python -m benchmarks.bench_review ENDPOINT
"""

import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pexpect

from benchmarks.measure import Figure
from hub.pipeline.review import keys
from tests.conftest import SAMPLES
from tests.support.chain import EXECUTABLE, Chain, make_repo
from tests.support.fresh import fresh_chain
from tests.support.transcripts import Session

QUEUE = 20
_TURNS_FOR_A_MODEL = 250  # enough for the queue
_DATA = Path(__file__).parent / "data"
_CLEAR_LINE = "\x15"
_ENTER = "\r"

View = dict[str, Any]
Label = Callable[[View], str | None]  # the rule that a proposal should state, or None if it is no rule


@dataclass
class Count:
    keys: int = 0
    typing: int = 0  # those of `keys` that went into rewording
    reworded: int = 0


def run(data: Path | None) -> Iterator[Figure]:
    for name, make_queue in (("captures", _from_captures), ("transcripts", _from_transcripts)):
        with fresh_chain(model=True) as chain:
            count = _review(chain, make_queue(chain))
        yield Figure(f"keys for {QUEUE} proposals from {name}", count.keys, at_most=60, unit="")
        yield Figure(f"  of those, to retype {count.reworded} wordings", count.typing, unit="")


def _rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def _link(chain: Chain, name: str) -> Path:
    root = make_repo(chain.user_home / name)
    chain.run("memory", "init", cwd=root)
    return root


def _from_captures(chain: Chain) -> Label:
    week = _rows(SAMPLES / "week-of-captures.jsonl")
    for name in {row["repo_hint"] for row in week if "repo_hint" in row}:
        _link(chain, name)
    for row in week:
        chain.queue(row)
        chain.run("reflect", "--improve")
        if len(chain.json("proposals")) >= QUEUE:
            break
    return lambda view: None if view["noise"] else view["summary"]


def _from_transcripts(chain: Chain, endpoint: str | None = None) -> Label:
    root = _link(chain, "shop")
    turns = _rows(_DATA / "turns-held-out.jsonl")[: _TURNS_FOR_A_MODEL if endpoint else None]
    for turn in turns:
        Session("claude", chain.user_home, root).add(("agent", turn["assistant"]), ("user", turn["user"]))
    chain.run("scan", *(["--with", endpoint] if endpoint else []), cwd=root)
    inbox = Path(chain.home.inbox)
    found = sorted(_rows(inbox), key=lambda capture: turns.index(_turn_of(capture, turns)))
    inbox.write_text("")
    for capture in found:
        chain.queue(capture)
        chain.run("reflect", "--improve")
        if len(chain.json("proposals")) >= QUEUE:
            break

    def label(view: View) -> str | None:
        turn = _turn_of(view["evidence"][0], turns)
        return " ".join(turn["rules"]) if turn["label"] == "lasting" else None

    return label


def _turn_of(capture: dict[str, Any], turns: list[dict[str, Any]]) -> dict[str, Any]:
    words = capture.get("said") or capture["summary"]
    wanted = set(re.findall(r"\w+", words.lower()))
    return max(turns, key=lambda turn: len(wanted & set(re.findall(r"\w+", turn["user"].lower()))))


def _review(chain: Chain, label: Label) -> Count:
    if len(chain.json("proposals")) != QUEUE:
        raise SystemExit(f"The input does not make {QUEUE} proposals.")
    environment = os.environ | chain.env | {"TERM": "xterm", "NO_COLOR": "1"}
    options = {"cwd": chain.user_home, "env": environment, "encoding": "utf-8", "dimensions": (50, 400), "timeout": 120}
    count = Count()
    with pexpect.spawn(EXECUTABLE, ["review"], **options) as terminal:
        while terminal.expect([r"(P-\w+)  pending", "Nothing more to review"]) == 0:
            view = chain.json("show", terminal.match[1])
            presses = _presses(view, label(view))
            for prompt, typed in presses:
                terminal.expect_exact(prompt)
                terminal.send(typed)
            pressed = sum(len(typed) for _, typed in presses)
            count.keys += pressed
            if presses[0][1] == keys.EDIT:
                count.typing += pressed
                count.reworded += 1
        terminal.expect_exact("quit")
        terminal.send(keys.BACK)
        terminal.expect(pexpect.EOF)
    count.keys += 1
    return count


def _presses(view: View, rule: str | None) -> list[tuple[str, str]]:
    """Return what the reviewer types on this card, each part after the prompt that it answers."""
    if rule is None:
        return [("quit", keys.REJECT)]
    if rule != view["summary"] and (view["needs_rewording"] or len(view["summary"]) > 2 * len(rule)):
        return [("quit", keys.EDIT), ("Rule:", _CLEAR_LINE + rule + _ENTER)]
    if any(view["suggested_scope"].values()) or view["suggests_everywhere"]:
        return [("quit", keys.ACCEPT_REACH)]
    if not view["needs_choice"]:
        return [("quit", _ENTER)]
    contested = view["related"][0]
    key = keys.TAKE_OUT if contested["relation"] == "conflict" else keys.MERGE
    sharing = [option["rule"] for option in view["options"] if option["key"] == key]
    presses = [("quit", key)]
    if len(sharing) > 1:
        presses.append(("back", str(sharing.index(contested["id"]) + 1)))
    if key == keys.TAKE_OUT:
        presses.append(("write this", keys.CONFIRM))
    return presses


if __name__ == "__main__":
    with fresh_chain(model=True) as fresh:
        print(_review(fresh, _from_transcripts(fresh, sys.argv[1])))
