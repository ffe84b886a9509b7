"""Approvals are stored with their digests, so these must stay as release 0.1.0 computed them."""

import pytest

from hub.home.destinations import DESTINATIONS
from hub.pipeline.destinations.routing import ROUTERS

PLACES = {
    "hub": ["--destination", "hub", "--skill", "testing"],
    "memory": ["--destination", "memory"],
    "repo": ["--destination", "repo"],
    "global": ["--global-file", "~/rules.md"],
}
SCOPES = {
    "unscoped": [],
    "path": ["--path", "src/**", "--path", "docs/é.md"],
    "command": ["--command", "npm install"],
    "symbol": ["--symbol", "parse_date"],
    "all": ["--path=src/**", "--command=npm i", "--symbol=Cart", "--tag=tools", "--enforce=block", "--priority=3"],
}
NO_SCOPE = ["--path=", "--command=", "--symbol="]
LEARNING = "L-000000pinned"

RELEASED = {
    "hub": {
        "add unscoped": "b1193b7181641790",
        "add path": "cce9a188e1be6300",
        "add command": "7b180ae713c1da51",
        "add symbol": "08ea54c17bc39cbf",
        "add all": "ae7ec8052c911f03",
        "update unscoped": "72bb6f60ea47e7d8",
        "update path": "339782fd06113659",
        "update command": "fd4ed5c309d33a2f",
        "update symbol": "e2bbf482c43feff8",
        "update all": "7c206a7bd6ee73eb",
        "retire": "981004cdb73a0ec6",
        "reinforce": "191b559ef927fe6a",
    },
    "memory": {
        "add unscoped": "92ba1447356621f6",
        "add path": "e9380c39ba89fa91",
        "add command": "dfb0230298ab0fa9",
        "add symbol": "94895ee1566032d4",
        "add all": "eccf1b75458f3802",
        "update unscoped": "c297048d2a983475",
        "update path": "18be761584abc9ec",
        "update command": "aa8cb97f1e7ba0e7",
        "update symbol": "ad9e7c06b144cf5d",
        "update all": "b736c4016cfe0302",
        "retire": "cab9e2841d68c697",
        "reinforce": "04ad937e34b4731c",
    },
    "repo": {
        "add unscoped": "c8c9514975ca854a",
        "add path": "f70df6b9540454de",
        "add command": "e01dcbf32a91ccc4",
        "add symbol": "0a9c9b0097ab64ea",
        "add all": "67f834393e559d10",
        "update unscoped": "da0b1b3812f223c0",
        "update path": "3427a96777ddefd6",
        "update command": "f5cec759c395ac47",
        "update symbol": "2a4de4f64895e279",
        "update all": "54c3a46ae8b0c8de",
        "retire": "282e5d18cb89eb99",
        "reinforce": "5189b99d6b2c2630",
    },
    "global": {
        "add unscoped": "1b6131fbfbe2c4e4",
        "add path": "2a4baff520135f3f",
        "add command": "a09f35c1e35c60e0",
        "add symbol": "28f128cc375018e5",
        "add all": "208ac5c53d60b6c1",
        "update unscoped": "9dd9c378cdc4731c",
        "update path": "1d383ae0dcf0e0e9",
        "update command": "dcc9ffcded0bd690",
        "update symbol": "d632f6ccd917605f",
        "update all": "458745c8648ee23b",
        "retire": "e9598bad860382bd",
        "reinforce": "4425d14f7acdff03",
    },
}
RELEASED_FOR_BULLET = "65da11b440d7a384"


def digests_in(destination, chain, repo):
    """Take one lesson through every action, and return the digests by action and scope."""
    found = {}

    def edit_through_scopes(proposal_id):
        for name, flags in SCOPES.items():
            chain.run("edit", proposal_id, *NO_SCOPE, cwd=repo)
            if flags:
                chain.run("edit", proposal_id, *flags, cwd=repo)
            view = chain.json("show", proposal_id, cwd=repo)
            found[f"{view['action']} {name}"] = view["digest"]

    chain.run("config", "set", "globalFiles", '["~/rules.md"]')
    added = chain.propose("Use pnpm, never “npm”.", cwd=repo)
    chain.run("edit", added["id"], *PLACES[destination], cwd=repo)
    edit_through_scopes(added["id"])
    chain.run("edit", added["id"], *NO_SCOPE, "--enforce=remind", "--tag=", "--priority=0", cwd=repo)
    chain.run("approve", added["id"], "--confirm", "--confirm-global", "--apply", cwd=repo)
    pin_id(chain, added["learning_id"], repo)

    edit_through_scopes(chain.json("edit", LEARNING, "--summary=Install with pnpm.", cwd=repo)["id"])
    chain.run("merge", chain.propose("Keep the lockfile tidy.", cwd=repo)["id"], LEARNING, cwd=repo)
    chain.run("retire", LEARNING, "--confirm-global", cwd=repo)
    for view in chain.json("proposals", "--status", "applied", cwd=repo):
        if view["action"] != "add":
            found[view["action"]] = view["digest"]
    return found


def pin_id(chain, learning_id, repo):
    """Give the learning a fixed id, since its id is part of the digest of any change to it."""
    for file in [*chain.user_home.rglob("*.md"), *chain.user_home.rglob("*.yaml")]:
        file.write_text(file.read_text().replace(learning_id, LEARNING))
        file.rename(file.with_name(file.name.replace(learning_id, LEARNING)))
    chain.run("reindex", cwd=repo)


def digest_for_bullet(chain, repo):
    (repo / "AGENTS.md").write_text("# API\n\n- Always use npm to install packages.\n")
    proposal = chain.propose("Never use npm to install packages.", cwd=repo)
    chain.run("approve", proposal["id"], "--confirm", "--update", cwd=repo)
    view = chain.json("show", proposal["id"], cwd=repo)
    assert view["replaces"] == "- Always use npm to install packages."
    return view["digest"]


@pytest.mark.parametrize("destination", PLACES)
@pytest.mark.slow
def test_digests_are_those_of_the_release(chain, repo, destination):
    assert digests_in(destination, chain, repo) == RELEASED[destination]


def test_the_digest_for_replacing_a_hand_written_rule_is_that_of_the_release(chain, repo):
    assert digest_for_bullet(chain, repo) == RELEASED_FOR_BULLET


def test_every_destination_has_a_module():
    assert ROUTERS.keys() == DESTINATIONS.keys()
