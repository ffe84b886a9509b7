"""A capture may suggest a check. One that cannot be used is dropped, and the lesson never is."""

import json

from tests.support.loop import line

CHECK = [{"kind": "command", "commands": ["npm install"]}]
UNUSABLE = [
    "stop npm",
    7,
    {"kind": "shell"},
    [*CHECK, {"kind": "content", "text": ["("]}],
    [{"kind": "content", "text": ["(a+)+$"]}],
    [{"kind": "command", "commands": ["deploy --token ghp_" + "a1B2" * 9]}],
    "[" * 5000,
]


def test_a_suggestion_is_made_canonical_whatever_its_form(chain):
    forms = [CHECK, json.dumps(CHECK), {"Kind": "Command", "commands": "npm install"}]
    chain.queue(*(line(f"Lesson {number}", check=form) for number, form in enumerate(forms)))
    assert [capture["check"] for capture in chain.json("inbox")] == [CHECK] * len(forms)


def test_an_unusable_suggestion_costs_only_itself(chain):
    chain.queue(*(line(f"Lesson {number}", check=check) for number, check in enumerate(UNUSABLE)))
    chain.run("reflect", "--improve")
    proposals = chain.json("proposals")
    assert len(proposals) == len(UNUSABLE)
    assert not any("check" in proposal["evidence"][0] for proposal in proposals)
