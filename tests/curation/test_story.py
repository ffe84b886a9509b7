from pathlib import Path

import pytest

from tests.curation.conftest import audit_proposals, commit, findings, repeat, statuses
from tests.support.delivery import Agent, ids_in

RULE = "Never run npm install in web; use pnpm."


@pytest.mark.both_databases
def test_the_life_of_a_learning(chain, shop, clock):
    # Corrected and approved.
    first = chain.learn(RULE, "--path", "web/**", "--command", "npm install", cwd=shop)["learning_id"]
    assert findings(chain) == []

    # Delivered, and repeated all the same.
    clock(8)
    agent = Agent(chain, shop)
    agent.start()
    assert ids_in(agent.shell("npm install left-pad")) == [first]
    repeat(chain, shop, RULE, agent.session)
    record = chain.json("stats", first)
    assert (record["delivered"], record["repeated"]["total"], record["repeated"]["delivered"]) == (1, 1, 1)

    # Turned into a guard, once a person agrees.
    clock(9)
    assert findings(chain) == findings(chain) == [("repeated", first)]
    (proposal,) = audit_proposals(chain).values()
    assert (proposal["action"], proposal["enforce"], proposal["replaces"]) == ("update", "block", first)
    assert Agent(chain, shop).attempt("npm install") is None
    chain.run("approve", proposal["id"], "--confirm", "--apply")
    guard = proposal["learning_id"]
    assert (chain.json("show", first)["superseded_by"], chain.json("show", guard)["supersedes"]) == (guard, first)
    assert findings(chain) == []

    # Blocked. The learning that it replaced is never pushed.
    clock(16)
    decision, reason = Agent(chain, shop).attempt("cd web && npm install")
    assert decision == "deny" and guard in reason and first not in reason
    assert ids_in(Agent(chain, shop).shell("cat web/app.js")) == [guard]
    stats = chain.json("stats", "--weeks", "3")
    weeks = [(week["corrections"], week["repeats"], week["blocked"]) for week in stats["weeks"]]
    assert weeks == [(1, 0, 0), (1, 1, 0), (0, 0, 1)]
    assert [(row["id"], row["blocked"]) for row in stats["helping"]] == [(guard, 1)] and stats["failing"] == []
    assert [row["id"] for row in chain.json("stats", guard)["earlier"]] == [first]

    # The code is removed: flagged, and still in force.
    clock(40)
    commit(shop, {"web": None})
    assert statuses(chain) == {first: "superseded", guard: "stale"}
    assert findings(chain) == [("stale", guard)]
    assert "stale" in Agent(chain, shop).shell("cat web/app.js")

    # Retired, and undone.
    clock(41)
    retirement = audit_proposals(chain)[guard]
    assert retirement["action"] == "retire" and "web/**" in retirement["rationale"]
    note = Path(chain.json("show", guard)["file"])
    before = note.read_bytes()
    chain.run("approve", retirement["id"], "--confirm", "--apply")
    assert statuses(chain)[guard] == "retired" and Agent(chain, shop).attempt("npm install") is None
    clock(42)
    chain.run("undo", retirement["id"])
    assert note.read_bytes() == before and Agent(chain, shop).attempt("npm install")
    assert findings(chain) == [("stale", guard)] and audit_proposals(chain) == {}
    commit(shop, {"web/app.js": "// back\n"})
    assert statuses(chain)[guard] == "active" and findings(chain) == []
