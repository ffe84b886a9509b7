import pytest


@pytest.mark.parametrize("status", ["pending", "draft", "Pending"])
def test_a_waiting_proposal_is_called_pending_and_stored_as_draft(chain, status):
    noted = chain.json("note", "Use pnpm, never npm", "--hub-wide")
    (listed,) = chain.json("proposals", "--status", status)
    assert (listed["id"], listed["status"]) == (noted["id"], "draft")
    assert f"{noted['id']}  pending" in chain.run("show", noted["id"]).stdout


def test_a_note_takes_every_kind_of_scope(chain):
    flags = ["--path", "billing/**", "--command", "make charge", "--symbol", "charge_card"]
    noted = chain.json("note", "Never charge a card twice", "--hub-wide", *flags)
    assert noted["applies_to"] == {"paths": ["billing/**"], "commands": ["make charge"], "symbols": ["charge_card"]}
