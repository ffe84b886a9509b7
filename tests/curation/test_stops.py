import json

from hub.delivery.log import record
from tests.curation.conftest import audit_proposals, findings, repeat
from tests.support.delivery import add_note, memory_of
from tests.support.transcripts import Session

NPM = {"kind": "command", "commands": ["npm install"]}


def log(chain, learning, **counts):
    for kind, count in counts.items():
        for _ in range(count):
            record(chain.home, kind, [learning], session="a")


def add_rule(chain, summary, *clauses, enforce="pause"):
    return add_note(chain, summary, folder=memory_of(chain), check=clauses, enforce=enforce)


def test_stops_overrides_and_mutes_are_counted_by_rule(chain, shop, api):
    good = add_rule(chain, "Use <b>pnpm</b>.", NPM)
    bad = add_rule(chain, "Leave the docs alone.", {"kind": "file", "paths": ["docs/**"]})
    log(chain, good, blocked=2)
    log(chain, bad, blocked=4, overridden=4)
    for flags in ([], ["--for", "2h"], ["--off"], []):
        chain.run("mute", bad, *flags)
    stats = chain.json("stats")
    counts = [[row[key] for key in ("id", "blocked", "overridden", "muted")] for row in stats["stopping"]]
    assert counts == [[bad, 4, 4, 2], [good, 2, 0, 0]]
    assert [row["id"] for row in stats["helping"]] == [good]
    assert f"{bad} 4 4 2 Leave" in " ".join(chain.run("stats").stdout.split())
    assert "Overridden   4 times" in chain.run("stats", bad).stdout
    page = api.get("/insights").text
    assert "Stops by rule" in page and "Use &lt;b&gt;pnpm" in page


def test_a_rule_that_is_often_lifted_comes_back_narrower(chain, shop, user_home):
    overridden = add_rule(chain, "Use pnpm.", NPM)
    muted = add_note(chain, "Do not deploy.", folder=memory_of(chain), commands=["make deploy"], enforce="block")
    rarely = add_rule(chain, "Do not push.", {"kind": "command", "commands": ["git push"]})
    log(chain, overridden, blocked=4, overridden=3)
    log(chain, muted, blocked=3, muted=3)
    log(chain, rarely, blocked=40, overridden=3)
    secret = "npm install --token=ghp_" + "a1B2" * 9
    runs = [("run", line) for line in ("npm install -g corepack", "npm install", secret)]
    Session("claude", user_home, shop).add(("user", "Go"), *runs)
    assert findings(chain) == sorted([("too-broad", overridden), ("too-broad", muted)])
    proposals = audit_proposals(chain)
    assert proposals[overridden]["check"] == [NPM | {"unless": ["npm install -g corepack"]}]
    assert (proposals[muted]["check"], proposals[muted]["enforce"]) == (None, "block")
    chain.run("approve", proposals[overridden]["id"], "--confirm", "--apply")
    chain.run("reject", proposals[muted]["id"])
    assert findings(chain) == [("too-broad", muted)] and audit_proposals(chain) == {}


def test_a_rule_that_is_corrected_again_comes_back_with_a_check(chain, shop, clock):
    rule = "Never run `npm install`; use pnpm."
    learning = chain.learn(rule, cwd=shop)["learning_id"]
    clock(1)
    log(chain, learning, delivered=1)
    repeat(chain, shop, rule, "a")
    (row,) = chain.json("audit")
    assert row["fix"] == "Give it the suggested check."
    proposal = audit_proposals(chain)[learning]
    assert (proposal["check"], proposal["enforce"], proposal["needs_rewording"]) == (None, "remind", False)
    chain.run("approve", proposal["id"], "--with-check", "--confirm", "--apply")
    (now,) = chain.json("learnings")
    assert now["enforce"] == "pause" and "npm install" in json.dumps(now["check"])


def test_a_check_that_only_reminds_is_raised(chain, shop, clock):
    learning = chain.learn("Use pnpm.", cwd=shop, edit=["--check", json.dumps([NPM]), "--enforce", "remind"])
    clock(1)
    log(chain, learning["learning_id"], reminded=1)
    repeat(chain, shop, "Use pnpm.", "a")
    chain.run("audit")
    (proposal,) = audit_proposals(chain).values()
    assert (proposal["check"], proposal["enforce"]) == ([NPM], "pause")


def test_exclusions_count_in_a_scopes_reach(chain, shop):
    add_note(chain, "Keep it short.", folder=memory_of(chain), paths=["**", "!{billing,web}/**"])
    assert findings(chain) == []
