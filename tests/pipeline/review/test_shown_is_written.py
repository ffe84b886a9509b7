"""For any proposal, option and file, the diff that was shown gives the bytes that are written, or nothing is written.

The diff is applied by git, to a copy of the files as they were.
"""

import random
import re
import shutil
import subprocess

import pytest

from hub.errors import Refused
from hub.home.projects import locate
from hub.pipeline.review.taking import take_option
from hub.store.database import open_store
from tests.support.chain import snapshot
from tests.support.checks import suggest

LESSONS = (
    "Use pnpm, never npm",
    "Always use pnpm, never npm",
    "Use npm, never pnpm",
    "Always squash commits before merging",
    "Never squash commits before merging",
    "Écrire « déploiement », jamais `deploy` <b>& co</b>",
)
OTHER_LINES = ("", "## Testing", "## Agent Learnings", "```\n- a fence\n```", "--- a/x", "@@ -1 +1 @@", "a\u2028b\x0cc")
IN_THE_HOME = ("learnings/notes/", "memory/workspaces/", "rules/", "skills")  # the rest of it is derived


def instruction_file(draw):
    marks = draw.choice(("- ", "* ", "1. ", ""))
    lines = [f"{marks}{rule}." for rule in draw.sample(LESSONS, draw.randint(1, 3))]
    lines += draw.sample(OTHER_LINES, draw.randint(0, 4))
    draw.shuffle(lines)
    text = draw.choice(("", "\ufeff")) + ("\n" if marks else "\n\n").join(lines) + draw.choice(("", "\n", "\n\n"))
    return text.replace("\n", draw.choice(("\n", "\r\n"))).encode()


def edit_by_hand(draw, file):
    lines = file.read_bytes().splitlines(keepends=True) if file.exists() else []
    place = draw.randrange(len(lines) + 1)
    changed = [line.replace(b" ", b" really ", 2) for line in lines[place : place + 1]]
    lines[place : place + 1] = draw.choice(([], changed, [b"- Tag every release.\n", *lines[place : place + 1]]))
    file.write_bytes(b"".join(lines))


def durable(folder):
    files = snapshot(folder, skip=("chain-hub/", "shop/.git/"))
    in_the_home = snapshot(folder / "chain-hub")
    return files | {f"chain-hub/{name}": in_the_home[name] for name in in_the_home if name.startswith(IN_THE_HOME)}


def patched(before, diff, project, scratch):
    """Return the files once git has applied the diff. Its paths start from the checkout, the home or `~`."""

    def placed(match):
        side, label = match[1], match[2]
        if label.startswith("~/"):
            return side + label[2:]
        return f"{side}{'chain-hub' if label.startswith(IN_THE_HOME) else project.name}/{label}"

    shutil.rmtree(scratch, ignore_errors=True)
    for name, content in before.items():
        (scratch / name).parent.mkdir(parents=True, exist_ok=True)
        (scratch / name).write_bytes(content)
    patch = re.sub(r"(?m)^(--- a/|\+\+\+ b/)(.+)$", placed, diff)
    if patch:
        subprocess.run(["git", "apply", "--whitespace=nowarn", "-"], input=patch.encode(), cwd=scratch, check=True)
    return snapshot(scratch)


def changes(diff):
    """Return the lines that a diff removes and those that it adds, but for a heading or an empty line."""
    lines = [line.strip("\r") for line in diff.replace("\ufeff", "").split("\n")]
    changed = [line for line in lines if re.match(r"(?!--- [a/]|\+\+\+ [b/])[-+](?!#|$)", line)]
    removed = {line[1:] for line in changed if line[0] == "-"}
    added = {line[1:] for line in changed if line[0] == "+"}
    return removed - added, added - removed  # a last line is on both sides when it gains its line end


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 16))])
def test_the_diff_that_was_shown_gives_the_bytes_that_are_written(chain, project, user_home, tmp_path, seed):
    draw = random.Random(seed)
    chain.run("memory", "init", "--destination", draw.choice(("repo", "repo", "memory")), cwd=project)
    files = [project / name for name in draw.sample(("AGENTS.md", "CLAUDE.md"), draw.randint(1, 2))]
    for file in files:
        file.write_bytes(instruction_file(draw))
    written = 0
    for lesson in draw.choices(LESSONS, k=6):
        flags = draw.choice(((), (), (), ("--path", "src/**"), ("--skill", "testing")))
        proposal = chain.propose(lesson, *flags, cwd=draw.choice((project, project, project, user_home)))
        if draw.random() < 0.4:
            suggest(chain, proposal["id"])
        if draw.random() < 0.15:
            chain.run("edit", proposal["id"], "--destination", "global", status=None)
        options = chain.json("show", proposal["id"], cwd=project)["options"]
        if not options:
            continue
        kind = draw.choice(sorted({option["kind"] for option in options}))
        option = draw.choice([option for option in options if option["kind"] == kind])
        as_shown = durable(user_home)
        if draw.random() < 0.3:
            edit_by_hand(draw, draw.choice(files))
        before = durable(user_home)

        try:
            with open_store(chain.home) as store:
                place = locate(chain.home, str(project))
                choice = (proposal["id"], option["id"], option["digest"])
                take_option(store, *choice, actor="ada", confirm_global=True, place=place)
        except Refused as refusal:
            assert durable(user_home) == before
            assert before != as_shown or refusal.code in ("outdated_digest", "choice_needed"), refusal
            continue

        written += 1
        diff = option["diff"]
        if before != as_shown:  # the lines around the change may have moved, and nothing else
            diff = chain.json("show", proposal["id"])["diff_preview"]
            assert changes(diff) == changes(option["diff"])
        assert durable(user_home) == patched(before, diff, project, tmp_path / "scratch")
        gone, come = ({rule for rule in LESSONS if rule in "".join(lines)} for lines in changes(diff))
        assert option["removes"] or gone <= come
    assert written
