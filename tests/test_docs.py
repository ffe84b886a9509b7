import re
import subprocess
from pathlib import Path

import pytest
import yaml

from docs.reference.generate import renewed
from hub.cli.catalogue import COMMANDS
from hub.inbox.record import Capture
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


@pytest.mark.parametrize(
    ("name", "sample"),
    [("commands", "| `approve` |"), ("api", "PATCH  /api/settings"), ("settings", "| `delivery.maxPerCall` | `3` |")],
)
def test_the_generated_reference_is_current(name, sample):
    page = read(f"docs/reference/{name}.md")
    assert page == renewed(page), "Run `make docs`."
    assert sample in renewed(page.replace(sample, ""))


def test_the_reference_has_every_variable_and_field_of_a_capture():
    source = "".join(file.read_text("utf-8") for file in CHECKOUT.glob("hub/**/*.py"))
    variables = set(re.findall(r'"(CHAIN_[A-Z_]+)"', source))
    assert [name for name in variables if f"`{name}`" not in read("docs/reference/settings.md")] == []
    assert [name for name in Capture.__annotations__ if f"`{name}`" not in read("docs/reference/formats.md")] == []


def test_the_modules_that_the_architecture_names_exist():
    modules = re.findall(r"`(\w+/[\w/]+\.py)`", read("docs/architecture.md"))
    assert [name for name in modules if not (CHECKOUT / "hub" / name).exists()] == []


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
