"""Finds the tools, commands, files and symbols that a lesson names. It would rather miss one than make one up."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

Kind = Literal["tool", "command", "file", "symbol", "error", "term"]

_TOOL_NAMES = """
    actionlint alembic ansible apt apt-get argparse asyncio awk aws axios babel bazel biome bundler celery chromium
    clang clippy cmake composer conda curl cypress deno django docker docker-compose dotnet elasticsearch esbuild
    eslint fastapi firebase flake8 flask flyway gcc gcloud gh git github gitlab gofmt golangci-lint gradle grafana
    graphql grep grpc homebrew httpx isort java javascript jest jinja jq junit kafka kotlin kubectl kubernetes laravel
    litestar lodash maven mocha mongodb mvn mypy mysql nginx nix nox npm npx numpy nvm pandas pathlib php phpunit pip
    pip3 pipenv pipx playwright pnpm podman polars postgres postgresql pre-commit prisma prometheus psql pydantic
    pyenv pylint pyright pytest python python3 pytorch rabbitmq redis redux rg ripgrep rspec rsync rubocop ruby ruff
    rustc rustfmt rustup sed selenium shellcheck sqlalchemy sqlite ssh storybook sudo supabase svelte systemctl
    systemd tailwind terraform tmux tokio tox tsc typescript unittest uv uvicorn uvx vercel vite vitest vue webpack
    wget xcode yarn zod zsh
"""
_TOOLS = frozenset(_TOOL_NAMES.split())
# Also English words: tools only in backticks, after "run" or "use", or before one of their subcommands.
_WORDLIKE_NAMES = "bash black brew bun cargo go helm just make node poetry prettier rails rake react rust"
_WORDLIKE_TOOLS = frozenset(_WORDLIKE_NAMES.split())
_ALL_TOOLS = _TOOLS | _WORDLIKE_TOOLS
_SUBCOMMAND_NAMES = """
    add apply audit build check checkout ci clean clippy clone commit compose delete deploy destroy diff exec fetch fmt
    format generate init install lint lock merge migrate plan prune publish pull push rebase reset revision run stash
    sync test uninstall update upgrade vet
"""
_SUBCOMMANDS = frozenset(_SUBCOMMAND_NAMES.split())
_ENDINGS = (
    "c|cc|cfg|conf|cpp|cs|css|csv|env|go|gradle|h|html|ini|java|js|json|jsonl|jsx|kt|lock|md|mjs|php|proto|py|rb|rs|"
    "scss|sh|sql|swift|tf|toml|ts|tsx|txt|vue|xml|yaml|yml"
)
_FOLDERS = "app|apps|bin|build|config|dist|docs|lib|migrations|packages|scripts|src|test|tests|vendor|web"
_FILE = re.compile(
    rf"[\w@~./*-]*[\w*]\.(?:{_ENDINGS})|[\w@~./-]*/[\w./-]*\*[\w./*-]*|\*\*?/[\w./*-]+|[\w.-]+(?:/[\w.-]+)*/"
    rf"|(?:~|\.\.?|{_FOLDERS})/[\w./-]+|(?:/[\w.-]+){{2,}}|\.[a-z][\w./-]+|Makefile|Dockerfile|Gemfile|Procfile"
)
_FRAMEWORK = re.compile(r"(?:node|next|nuxt|vue|react|three|express|d3)\.js|c\+\+|c#", re.IGNORECASE)
_ERROR = re.compile(r"[A-Z]\w+(?:Error|Exception|Warning)|E(?:NOENT|ACCES|PERM|PIPE|CONN[A-Z]+|ADDRINUSE)")
_SYMBOL = re.compile(
    r"[A-Za-z_][\w.:]*\(\)|_*[A-Za-z][A-Za-z0-9.]*_\w+|[a-z]{2,}(?:[A-Z][a-z0-9]+)+|(?:[A-Z][a-z0-9]+){2,}"
    r"|\w+(?:::\w+)+|(?!\w+\.(?:com|org|net|io|dev|ai)$)[a-z]{2,}(?:\.[A-Za-z_]\w+)+",
    re.ASCII,
)
_TOKEN = re.compile(r"`([^`\n]{1,120})`|\w+://\S+|[A-Za-z0-9À-ɏ_@~./*+#:'’-]+(?:\(\))?")
_FLAG = re.compile(r"--?[A-Za-z][\w-]*")
_INTRODUCED = re.compile(r"\b(?:run|running|uses?|using|with|via|instead of|rather than)\s+$", re.IGNORECASE)
_LONGEST_NAME = 120


@dataclass(frozen=True)
class Mention:
    name: str
    kind: Kind
    start: int
    end: int


@dataclass(frozen=True)
class _Token:
    text: str
    start: int
    end: int
    quoted: bool


def find_mentions(text: str) -> list[Mention]:
    """List the mentions in the order of the text, without overlaps."""
    tokens = list(_tokens(text))
    mentions: list[Mention] = []
    for position, token in enumerate(tokens):
        if mentions and token.start < mentions[-1].end:
            continue
        if token.quoted:
            mentions.append(Mention(token.text, _quoted_kind(token.text), token.start, token.end))
        elif program := _program(text, token, tokens[position + 1 : position + 6]):
            mentions.append(program)
        elif kind := _kind_by_shape(token.text):
            mentions.append(Mention(token.text, kind, token.start, token.end))
    return mentions


def tool_of(command: str) -> str | None:
    """Return the program that a command starts, if it is one that we know."""
    program = command.split()[0].lower()
    return program if program in _ALL_TOOLS else None


def _tokens(text: str) -> Iterator[_Token]:
    for match in _TOKEN.finditer(text):
        if match[1] is not None:
            if code := " ".join(match[1].split()):
                yield _Token(code, match.start(), match.end(), quoted=True)
        elif "://" not in match[0] and len(match[0]) <= _LONGEST_NAME:
            word = re.sub(r"(?:['’]s)?[.:'’]*$", "", match[0].lstrip("'’"))
            if word:
                start = match.start() + match[0].index(word)
                yield _Token(word, start, start + len(word), quoted=False)


def _program(text: str, token: _Token, following: list[_Token]) -> Mention | None:
    """Read a tool, or the command that it starts: `git push --force`."""
    name = token.text.lower()
    if name not in _ALL_TOOLS:
        return None
    arguments = _arguments(text, token, following)
    # "just run it" and "make build errors visible" are English, though a subcommand follows.
    may_be_english = name in ("just", "go", "make") or (name in _WORDLIKE_TOOLS and not arguments)
    if may_be_english and not _INTRODUCED.search(text[max(0, token.start - 12) : token.start]):
        return None
    if not arguments:
        return Mention(name, "tool", token.start, token.end)
    words = [name] + [argument.text for argument in arguments]
    return Mention(" ".join(words), "command", token.start, arguments[-1].end)


def _arguments(text: str, program: _Token, following: list[_Token]) -> list[_Token]:
    """Return the subcommand and flags that come straight after a program."""
    arguments: list[_Token] = []
    end = program.end
    for token in following:
        is_subcommand = not arguments and token.text in _SUBCOMMANDS
        is_argument = is_subcommand or _FLAG.fullmatch(token.text)
        if token.quoted or text[end : token.start] != " " or not is_argument:
            break
        arguments.append(token)
        end = token.end
    return arguments


def _quoted_kind(code: str) -> Kind:
    if code.lower() in _ALL_TOOLS:
        return "tool"
    if " " in code:
        return "command" if tool_of(code) or re.fullmatch(r"[a-z./][\w./-]*(?: [^\s=(]\S*)+", code) else "term"
    if kind := _kind_by_shape(code):
        return kind
    if "/" in code:
        return "file"
    return "symbol" if "(" in code else "term"


def _kind_by_shape(word: str) -> Kind | None:
    shapes: tuple[tuple[re.Pattern[str], Kind], ...] = (
        (_FRAMEWORK, "tool"),
        (_FILE, "file"),
        (_ERROR, "error"),
        (_SYMBOL, "symbol"),
    )
    return next((kind for pattern, kind in shapes if pattern.fullmatch(word)), None)
