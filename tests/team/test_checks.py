"""Checks between a laptop and its team hub."""

import json

from tests.support.delivery import Agent
from tests.support.team import SHOP_KEY, inbox_line

RULE = "Packages come from the workspace's own manager."
CHECK = [{"kind": "command", "commands": ["npm install"]}, {"kind": "content", "text": [r"\bnpm\s+i\b"]}]


def test_a_suggestion_goes_up_without_this_machines_paths(team, chain):
    laptop = team.laptop("one", share=["shop"])
    absolute = [{"kind": "file", "paths": [f"{laptop.repo}/dist/**"]}]
    laptop.queue(inbox_line(RULE, repo_hint="shop", project_key=SHOP_KEY, check=absolute, check_proof={"fired": 1}))
    laptop.run("sync")
    (capture,) = chain.json("inbox")
    assert capture["check"] == [{"kind": "file", "paths": ["dist/**"]}]
    assert "check_proof" not in capture

    team.review()
    assert [row["check"] for row in chain.json("learnings")] == [None]


def test_the_hub_keeps_a_capture_whose_suggestion_is_invalid(team, chain):
    sent = team.http.post("/api/team/captures", json={"captures": [inbox_line(RULE, check=[{"kind": "spell"}])]})
    assert sent.json()["refused"] == []
    (capture,) = chain.json("inbox")
    assert (capture["summary"], capture.get("check")) == (RULE, None)


def test_a_laptop_enforces_the_teams_check(team, chain):
    laptop = team.laptop("one", share=["shop"])
    laptop.capture(RULE, cwd=laptop.repo)
    laptop.run("sync")
    chain.run("reflect", "--improve")
    (proposal,) = chain.json("proposals")
    chain.run("edit", proposal["id"], f"--check={json.dumps(CHECK)}")
    team.review()
    laptop.run("sync")
    (learning,) = laptop.json("learnings", cwd=laptop.repo)
    assert (learning["source"], learning["check"], learning["enforce"]) == ("team", CHECK, "pause")
    agent = Agent(laptop, laptop.repo)
    assert agent.attempt("pnpm install") is None
    assert RULE in agent.attempt("npm install left-pad")[1]
