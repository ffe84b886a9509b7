"""A pending proposal with a suggested check, and the check of the note that came of it."""

from hub.pipeline.review.suggestions import set_suggestion
from hub.store.database import open_store

RULE = "Install packages the way the team does"
NPM = [{"kind": "command", "commands": ["npm install"]}]
MARKUP = "npm install '<img src=x onerror=alert(1)>'"
PROOF_IN_WORDS = "Would have stopped the mistake, and 1 of 412 other commands."


def suggest(chain, proposal_id, clauses=NPM, **changes):
    proof = {
        "clauses": clauses,
        "by": "model",
        "mistake": "npm install zod",
        "fix": 1,
        "samples": {"commands": 412, "edits": 0, "commits": 0},
        "fired": 1,
        "examples": [{"when": "2026-03-02T09:00:00Z", "where": "codex session", "what": MARKUP}],
        "withheld": None,
        "dropped": None,
    } | changes
    with open_store(chain.home) as store:
        set_suggestion(store, proposal_id, None if proof["withheld"] or proof["dropped"] else clauses, proof)
    return chain.json("show", proposal_id)


def propose_with_check(chain, summary=RULE, **options):
    return suggest(chain, chain.propose(summary)["id"], **options)


def in_force(chain):
    """Each active rule's level and check, by its wording."""
    return {row["summary"]: (row["enforce"], row["check"]) for row in chain.json("learnings")}
