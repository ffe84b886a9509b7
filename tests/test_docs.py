import os
import re
from pathlib import Path

import pexpect
import pytest

from hub.cli.catalogue import COMMANDS
from hub.home.settings import KINDS
from tests.support.chain import EXECUTABLE, make_repo

CHECKOUT = Path(__file__).parents[1]
PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]


def read(name):
    return (CHECKOUT / name).read_text("utf-8")


def test_the_readmes_walk_through_works(user_home):
    (user_home / ".claude").mkdir()
    script = "".join(re.findall(r"(?s)```sh\n(.*?)```", read("README.md"))[1:3])
    tools = user_home / "bin"
    tools.mkdir()
    (tools / "chain").symlink_to(EXECUTABLE)
    environment = os.environ | {"PATH": f"{tools}:/usr/bin:/bin", "NO_COLOR": "1"}
    root = make_repo(user_home / "shop")
    shell = pexpect.spawn("sh", ["-ec", script], cwd=root, env=environment, encoding="utf-8", timeout=120)

    keys = iter("aq")
    while (asked := shell.expect_exact(["[y/N]", "quit", pexpect.EOF])) < 2:
        shell.send(next(keys) if asked else "n\n")

    shell.close()
    assert shell.exitstatus == 0
    assert re.search(r"\[L-\w+\].* Use pnpm, never npm", shell.before)
    assert "hook claude" in (user_home / ".claude/settings.json").read_text()


def test_every_command_and_setting_is_documented():
    assert [name for name in COMMANDS if f"`chain {name}" not in read("docs/cli.md")] == []
    keys = {re.sub(r"(modelOverrides\.\w+)\..*", r"\1.*", key) for key in KINDS}
    assert [key for key in keys if f"`{key}`" not in read("docs/settings.md")] == []
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in read("README.md")] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_commands_in_the_docs_exist(page):
    text = page.read_text("utf-8")
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", file.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings]
    if page.name != "coming-from.md":
        assert set(re.findall(r"(?m)(?:^|`)chain ([a-z]+)", text)) <= COMMANDS.keys()
