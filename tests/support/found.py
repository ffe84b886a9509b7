"""A lesson that a model found three times, in different words."""

RULES = ("Add a new migration for each change", "Leave merged revisions alone", "Name the ticket in each commit")
QUOTES = ("don't touch 0001, it <b>already</b> ran", "once merged it's frozen", "and put the ticket number in")
EXCERPT = "Agent did: edited migrations/0001.py\nUser: {}\nThen: ran alembic revision"
_CLIENTS = ("claude", "codex", "gemini")


def found_line(project, number, **fields):
    line = {
        "id": f"C-found{number}",
        "ts": f"2026-03-0{number + 1}T09:00:00Z",
        "event": "correction",
        "repo_hint": project.name,
        "summary": RULES[number],
        "said": QUOTES[number],
        "excerpt": EXCERPT.format(QUOTES[number]),
        "client": _CLIENTS[number],
        "found_by": "model",
        "model": "claude",
    }
    if number:
        line["same_as"] = "C-found0"
    return line | fields


def propose_grouped(chain, project, count=3, **fields):
    chain.queue(*(found_line(project, number, **fields) for number in range(count)))
    chain.run("reflect", "--improve")
    (proposal,) = chain.json("proposals")
    return proposal
