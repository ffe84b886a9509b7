"""An agent's capture is unverified until its quote is found, and its turn gives no second proposal."""

import pytest

from tests.support.transcripts import CLIENTS

RULE = "Use pnpm for every install"
SAID = "we always use pnpm here"


def by_agent(chain, project, rule=RULE, said=SAID, **fields):
    chain.capture(rule, "--said", said, cwd=project, **fields)


@pytest.mark.parametrize("client", CLIENTS)
def test_it_is_verified_once_the_turn_is_there_and_a_scan_adds_nothing(chain, session, project, client):
    by_agent(chain, project)
    (proposal,) = chain.json("review")
    assert (proposal["unverified"], proposal["risk_level"]) == (True, "medium")

    session(client).add(("agent", "Done."), ("user", "No! We always use pnpm here."))
    assert chain.json("scan") == []

    (proposal,) = chain.json("proposals")
    assert (proposal["unverified"], proposal["risk_level"], proposal["evidence_count"]) == (False, "medium", 1)
    assert proposal["own_words"] == "We always use pnpm here."


def test_review_verifies_with_no_scan_and_only_by_a_human_turn(chain, session, project):
    chat = session().add(("run", "cat README.md", 0, SAID), ("agent", SAID), ("user", "thanks"))
    by_agent(chain, project)
    assert chain.json("review")[0]["unverified"] is True
    chat.add(("user", SAID))
    assert chain.json("review")[0]["unverified"] is False


def test_the_turns_other_rule_is_not_lost_and_a_repeat_is_evidence(chain, session, project):
    turn = "We always use pnpm here. Never commit to main."
    chat = session().add(("user", turn))
    session("pi").add(("user", SAID))
    by_agent(chain, project, said=turn, env={"CLAUDE_CODE_SESSION_ID": chat.id})
    by_agent(chain, project, env={"CLAUDE_CODE_SESSION_ID": chat.id})
    chain.run("scan")
    assert [(row["summary"], row["evidence_count"]) for row in chain.json("review")] == [
        (RULE, 3),
        ("Never commit to main.", 1),
    ]


def test_after_approval_a_model_that_reads_the_turn_proposes_nothing(chain, session, project, reader):
    session().add(("user", f"no, {SAID}"))
    by_agent(chain, project)
    chain.run("approve", chain.json("review")[0]["id"], "--confirm", "--apply")
    reader.finds("use pnpm", "Install with pnpm.", same=RULE)
    chain.run("scan")
    assert len(reader.sent) == 1
    assert chain.json("review") == []


def test_an_inbox_line_cannot_call_itself_verified(chain):
    chain.queue({"summary": RULE, "said": SAID, "unverified": False, "verified": True})
    assert chain.json("review")[0]["unverified"] is True


def test_a_quote_of_the_whole_turn_does_not_swallow_another_rule(chain, session, project):
    turn = "hm, money is integer cents here. Also never commit to main."
    session().add(("user", turn))
    by_agent(chain, project, "Store money as integer cents", turn)
    chain.run("scan")
    assert "Also never commit to main." in [row["summary"] for row in chain.json("review")]
