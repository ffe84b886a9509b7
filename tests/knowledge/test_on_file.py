import json
import re

import pytest

from hub.clients.rule_files import GENERATED_MARK, Header
from hub.clients.rule_formats import EXPORTED, FORMATS, render_header
from hub.knowledge.on_file.finding import rules_on_file, still_written
from hub.knowledge.on_file.parsing import rules_in
from tests.support.chain import git, make_repo, snapshot

GUIDE = """---
title: Never read this header
---
# Shop

Shop is a small store, built with Django. Tests live in `tests/`.

## Commands

- `make test` - Run the tests
- Lint: `make lint`

This will:
- Update the stats on the landing page

## Working here

- **Always** use [uv](https://docs.astral.sh/uv/), not pip,
  for every install.
- Never:
  - Push to main
  - Don't skip hooks
- Round to whole cents. <!-- L-7k2m -->
- Freeze the clock
  in tests. <!-- L-8k2m -->

Do not run any of these against production:
1. Drop a table

Money must be an integer.
Ask before you add a dependency.

Before committing, run:

```sh
make check
```

```python
# Never call this directly
```

<!-- Always ignore this comment -->
<rules>
- Keep functions short.
</rules>
<example>
- Always answer in rhyme.
</example>

| Don't | Do |
|---|---|
| `print` | `logger.info` |

| Folder | Holds |
|---|---|
| `web/` | The pages |

## Style

- Named exports

## Anti-patterns

- Use global state

## Examples

- Add a button to the cart page

## Never log card numbers

<!-- BEGIN TRACKER -->
- Use the tracker for all tasks.
<!-- END TRACKER -->
"""
RULES = [
    (18, "Always use uv, not pip, for every install."),
    (21, "Never: Push to main"),
    (22, "Don't skip hooks"),
    (28, "Do not run any of these against production: Drop a table"),
    (30, "Money must be an integer."),
    (31, "Ask before you add a dependency."),
    (33, "Before committing, run: `make check`"),
    (45, "Keep functions short."),
    (53, "Don't: `print`; Do: `logger.info`"),
    (61, "Named exports"),
    (65, "Anti-patterns: Use global state"),
    (71, "Never log card numbers"),
    (74, "Use the tracker for all tasks."),
]


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def read(root, *files):
    return {rule.text: rule for rule in rules_on_file(str(root), files).rules}


@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r"), ("", " \n")])
def test_rules_are_told_from_descriptions_and_examples(start, end):
    text = start + GUIDE.replace("\n", end)
    rules = rules_in(text)
    assert [(rule.line, rule.text) for rule in rules] == RULES
    assert all(rule.source in text for rule in rules)
    assert [rule.line for rule in rules if not rule.is_whole] == [33, 71, 74]
    assert [rule.line for rule in rules if rule.is_managed] == [74]


@pytest.mark.parametrize(
    ("description", "rule"),
    [
        ("Это сервис для приёма платежей.", "Не коммитьте секреты."),
        ("Проект написан на Go.", "Использовать pnpm вместо npm."),
        ("これは決済サービスです。", "コミット前にテストを実行すること。"),
        ("バージョンは2です。", "すべての入力を検証する"),
        ("这是一个支付服务。", "禁止直接推送到 main。"),
        ("Este proyecto es una tienda.", "Nunca subas secretos."),
    ],
)
def test_other_languages(description, rule):
    assert [each.text for each in rules_in(f"{description}\n\n- {rule}\n")] == [rule]


@pytest.mark.parametrize(
    ("client", "header", "paths", "loading"),
    [
        ("cursor", "globs: *.py, *.pyi", ("**/*.py", "**/*.pyi"), "by_path"),
        ("cursor", "description: Use: this\nglobs: src/**/*.{ts,tsx},a/", ("src/**/*.{ts,tsx}", "a/**"), "by_path"),
        ("cursor", "globs: *.py\nalwaysApply: true", (), "always"),
        ("cursor", "description: On migrations\nglobs:\nalwaysApply: false", (), "on_request"),
        ("copilot", "applyTo: **/*.ts", ("**/*.ts",), "by_path"),
        ("copilot", "applyTo: '**/*.ts, **/*.tsx'", ("**/*.ts", "**/*.tsx"), "by_path"),
        ("copilot", 'applyTo: "**"', (), "always"),
        ("claude", "paths: {src,lib}/**", ("{src,lib}/**",), "by_path"),
        ("claude", 'paths:\n  - "app/[id]/**" # pages\n  - lib/**\nname: x', ("app/[id]/**", "lib/**"), "by_path"),
        ("claude", 'globs: ["a/**", "b/**"]', ("a/**", "b/**"), "by_path"),
        ("claude", "name: x", (), "always"),
        ("windsurf", "trigger: always_on\nglobs: a/**", (), "always"),
    ],
)
def test_headers_read_as_their_clients_read_them(client, header, paths, loading):
    text = f"---\n{header}\n---\n- Use tabs.\n"
    assert FORMATS[client].parse(text) == Header(paths, loading)
    assert FORMATS[client].parse("\ufeff" + text.replace("\n", "\r\n")) == Header(paths, loading)
    assert FORMATS[client].parse(text.replace("\n", "\r")) == Header(paths, loading)


@pytest.mark.parametrize("client", EXPORTED)
def test_a_rendered_header_reads_back(client):
    paths = ("src/**/*.py", "docs/a b.md")
    assert FORMATS[client].parse(render_header(client, paths, "One --- two")).paths == paths


def test_every_kind_of_file_gives_its_scope(user_home):
    scoped = {
        "AGENTS.md": (),
        "GEMINI.md": (),
        ".claude/CLAUDE.md": (),
        ".cursorrules": (),
        ".clinerules": (),
        ".github/copilot-instructions.md": (),
        ".cursor/rules/deep/a.mdc": ("**/*.py",),
        ".github/instructions/a.instructions.md": ("**/*.py",),
        ".claude/rules/a.md": ("**/*.py",),
        "api/AGENTS.md": ("api/**",),
        "api/.cursor/rules/a.mdc": ("api/**/*.py",),
        "CLAUDE.local.md": (),
        "api/CLAUDE.local.md": ("api/**",),
    }
    unread = ["build/AGENTS.md", "vendor/lib/AGENTS.md", "inner/AGENTS.md", "README.md"]
    header = "---\nglobs: *.py\napplyTo: *.py\n---\n"
    root = make_repo(user_home / "shop", {".gitignore": "build/\n*.local.md\n", "api/a.py": ""})
    make_repo(root / "inner")
    write(root, dict.fromkeys([*scoped, *unread], f"{header}- Use tabs.\n"))
    write(root, {".claude/rules/export.md": f"{header}{GENERATED_MARK} -->\n- Use tabs.\n"})
    before = snapshot(root)
    rules = rules_on_file(str(root)).rules
    assert {rule.file: rule.paths for rule in rules} == scoped
    assert [rule.file for rule in rules if rule.is_private] == ["CLAUDE.local.md", "api/CLAUDE.local.md"]
    assert snapshot(root) == before


def test_what_stands_under_important_is_a_rule():
    text = "## IMPORTANT\n- Prices are in cents.\n## Important files\n- The cart is in the session.\n"
    assert [rule.text for rule in rules_in(text)] == ["Prices are in cents."]


def test_a_folder_without_git(user_home):
    write(user_home / "plain", {"a/AGENTS.md": "- Use tabs.\n", "node_modules/b/AGENTS.md": "- Use spaces.\n"})
    assert list(read(user_home / "plain")) == ["Use tabs."]


def test_imports_and_links(user_home):
    files = {f"docs/{n}.md": f"- Use tool {n}.\n\n@{n + 1}.md\n@../AGENTS.md\n" for n in range(1, 8)}
    files["AGENTS.md"] = "- Use tabs.\n\nSee @docs/1.md, @~/mine.md, @~/key and @gone.md and `@docs/7.md`.\n"
    root = make_repo(user_home / "shop", files)
    write(user_home, {"mine.md": "- Use vim.\n", "key": "Never read me.\n"})
    (root / "CLAUDE.md").symlink_to("AGENTS.md")
    (root / "GEMINI.md").symlink_to(user_home / "key")
    rules = rules_on_file(str(root)).rules
    assert sorted(rule.file for rule in rules) == ["AGENTS.md", *(f"docs/{n}.md" for n in range(1, 6)), "~/mine.md"]
    assert [rule.file for rule in rules if rule.is_private] == ["~/mine.md"]
    assert {rule.loaded_through for rule in rules} == {("AGENTS.md", "CLAUDE.md")}
    assert still_written(str(root), "docs/2.md", "Use tool 2.").line == 1
    assert still_written(str(root), "docs/2.md", "Use tabs.") is None


def test_auto_memory_is_private_and_shared_by_worktrees(user_home):
    root = make_repo(user_home / "my.shop")
    git(root, "worktree", "add", user_home / "other")
    notes = {
        "MEMORY.md": "- [Tests](tests.md) — never mock the database\n",
        "tests.md": "---\nmetadata:\n  type: feedback\n---\nA real database in tests.\n\n**Why:** it must.\n",
        "role.md": "---\ntype: user\n---\nThe user is a data scientist.\n",
    }
    write(user_home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(root)) / "memory", notes)
    for checkout in (root, user_home / "other"):
        (rule,) = read(checkout).values()
        assert (rule.text, rule.line, rule.is_private, rule.file[:10]) == (
            "A real database in tests.",
            5,
            True,
            "~/.claude/",
        )
    write(
        user_home, {".claude/settings.json": json.dumps({"autoMemoryDirectory": "~/m"}), "m/MEMORY.md": "- Use vim.\n"}
    )
    assert list(read(root)) == ["Use vim."]


def test_a_file_that_cannot_be_read_is_named(user_home):
    root = make_repo(user_home / "shop", {"GEMINI.md": "- Use tabs.\n"})
    (root / "AGENTS.md").write_text("- Use spaces.\n", encoding="utf-16")
    (root / "CLAUDE.md").write_text("- Use café au lait.\n", encoding="latin-1")
    found = rules_on_file(str(root))
    assert [rule.file for rule in found.rules] == ["CLAUDE.md", "GEMINI.md"]
    assert found.unread == ["AGENTS.md"]
    assert [problem.partition(",")[0] for problem in found.problems] == [
        "AGENTS.md is not UTF-8",
        "CLAUDE.md is not UTF-8",
    ]
    assert rules_on_file(str(root), ["nope.md"]).problems == ["nope.md is not a file."]
