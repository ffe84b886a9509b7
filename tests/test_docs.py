import re
import subprocess
from pathlib import Path

import pytest
import yaml

from hub.cli.catalogue import COMMANDS
from hub.home.settings import KINDS
from tests.support.chain import Chain, git, make_repo
from tests.support.delivery import Agent
from tests.support.manual import PATH, Command, Reader, block_in, blocks_in, commands_in

CHECKOUT = Path(__file__).parents[1]
PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/**/*.md"))]


def read(name):
    return (CHECKOUT / name).read_text("utf-8")


def test_the_readmes_first_screen_is_real(user_home):
    (user_home / ".claude").mkdir()
    root = make_repo(user_home / "shop")
    page = read("README.md")
    note, review = commands_in(block_in(page, "console"))
    note.answers = [("Keep pending", "s")]
    review.answers = [("quit", "c"), ("quit", "q")]

    with Reader(root) as reader:
        reader.type(Command(block_in(page, "sh", 1).strip(), "…", [("[y/N]", "y, Enter")]))
        reader.type(note)
        reader.type(review)
        _, refusal = Agent(Chain(user_home), root).attempt("npm install left-pad")
        reader.compare(block_in(page, "text"), refusal)

    assert "hook claude" in (user_home / ".claude/settings.json").read_text()


@pytest.mark.slow
def test_the_tutorial_goes_as_written(user_home, tmp_path):
    (user_home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
    with Reader(user_home) as reader:
        for language, text in blocks_in(read("docs/tutorial.md")):
            if language == "yaml":
                job = run_workflow(text, user_home / "chain-tutorial", tmp_path / "ci")
            elif language == "sh":
                reader.type(Command(text.strip()))
            else:
                reader.follow(commands_in(text))

    assert job.returncode == 1
    assert job.stdout.startswith("::error file=cart.js,line=2,")
    assert Chain(user_home).json()["problems"] == []


def run_workflow(workflow, repository, runner):
    """Run the workflow's last step on a fresh clone, on a machine that has no home."""
    step = yaml.safe_load(workflow)["jobs"]["rules"]["steps"][-1]["run"]
    git(repository, "clone", ".", runner / "checkout")
    environment = {"HOME": str(runner), "PATH": PATH, "GITHUB_BASE_REF": "main"}
    return subprocess.run(step, shell=True, cwd=runner / "checkout", env=environment, capture_output=True, text=True)


def test_every_command_and_setting_is_documented():
    assert [name for name in COMMANDS if f"`chain {name}" not in read("docs/cli.md")] == []
    keys = {re.sub(r"(modelOverrides\.\w+)\..*", r"\1.*", key) for key in KINDS}
    assert [key for key in keys if f"`{key}`" not in read("docs/settings.md")] == []


def test_the_readme_links_to_every_page():
    names = [page.relative_to(CHECKOUT).as_posix() for page in PAGES[1:]]
    assert [name for name in names if f"({name})" not in read("README.md")] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(CHECKOUT).as_posix())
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
