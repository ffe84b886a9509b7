"""Scopes for the reviewer: which one a lesson's words suggest, and what it would match."""

import re
from collections.abc import Iterable, Iterator

from hub.language.lexicon import rivals_with
from hub.language.mentions import named_paths
from hub.language.stance import Span, speaks_against_each
from hub.matching.commands import command_matches
from hub.matching.scope import Scope

_MOST_OF_A_KIND = 5
_MOST_CHARACTERS = 8000
# Outside backticks only a known program starts a command, and only its known subcommands and options continue it.
_PACKAGES = "install i ci add remove uninstall update upgrade run test build publish exec audit link init"
_SUBCOMMANDS = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun", "deno", "composer", "gem", "bundle"), _PACKAGES),
    **dict.fromkeys(("pip", "pip3", "pipx", "uv", "poetry", "pipenv", "conda"), f"{_PACKAGES} freeze sync lock pip"),
    **dict.fromkeys(("apt", "apt-get", "brew", "dnf", "yum"), _PACKAGES),
    "git": "add am bisect branch checkout cherry-pick clean clone commit config fetch merge pull push rebase reset "
    "restore revert rm stash submodule switch tag worktree",
    "gh": "pr issue release repo create merge close delete",
    "cargo": f"{_PACKAGES} check clippy fmt clean bench",
    "go": "build test get mod tidy vet generate run install fmt",
    "make": "test build clean install lint check deploy release all",
    "docker": "build run compose up down push pull exec rm rmi system volume prune",
    "kubectl": "apply delete edit exec scale rollout drain patch",
    "helm": "install upgrade uninstall rollback",
    "terraform": "apply destroy plan import init state",
    "alembic": "upgrade downgrade revision stamp",
    "prisma": "migrate db push reset generate dev deploy",
    "dotnet": "build test run restore publish",
    **dict.fromkeys(("npx", "pytest", "tox", "jest", "vitest", "eslint", "mypy", "ruff", "tsc", "mvn", "gradle"), ""),
    **dict.fromkeys(("rm", "sudo", "curl", "wget", "chmod", "pkill", "killall", "rsync", "psql", "grep", "sed"), ""),
    **dict.fromkeys(("docker-compose", "python", "python3", "node", "kill", "find", "cat", "prettier", "black"), ""),
}
# As one bare word these are English, or a subject rather than a command, unless a rival is chosen over them.
_NOT_ALONE = frozenset(
    ("git", "gh", "go", "make", "docker", "python", "python3", "node", "kill", "find", "cat", "black", "bundle")
) | {"gem", "prettier", "prisma", "dotnet", "apt", "brew"}
_TOKEN = re.compile(r"`(?P<code>[^`\n]{1,200})`|[.-]{0,2}\w(?:[\w.-]*\w)?")
_CHOICE = re.compile(r"(\w+)`?,? (?:and )?(?:not|never|instead of|rather than|over) $")
_MOMENT = re.compile(r"\b(?:before|after|when|whenever)\b", re.IGNORECASE)
_SYMBOL = re.compile(r"[A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)*")
_SHAPE_IN_CODE = re.compile(r"[^\W_]_[^\W_]|::|[a-z][A-Z]|\w\.\w")
# Without backticks, PostgreSQL, GitHub and macOS are names of products.
_SHAPE_IN_PROSE = re.compile(r"[^\W_]_[^\W_]|::|^[a-z]{2,}[A-Z][a-z]")


def suggest_scope(text: str) -> Scope:
    """Return the paths, commands and symbols that a lesson names."""
    text = text[:_MOST_CHARACTERS]
    paths = [_as_glob(path) for path in named_paths(text) if not path.startswith(("/", "~", ".."))]
    return Scope(_few(paths), _few(_commands_to_catch(text)), _few(_symbols(text)))


def commands_by_stance(text: str) -> tuple[list[str], list[str]]:
    """Return the commands that a lesson speaks against, and the others that it names."""
    found = _commands(text)
    unwanted: list[str] = []
    advised: list[str] = []
    for command, against in zip(found.values(), speaks_against_each(text, list(found)), strict=True):
        if against:
            unwanted.append(command)
        else:
            advised.append(command)
    return unwanted, advised


def _commands_to_catch(text: str) -> list[str]:
    """Return the commands at which the lesson is needed. For "use X, not Y" that is Y."""
    commands, advised = commands_by_stance(text)
    if not commands and not re.search(r"\b(?:use|prefer)\b", text, re.IGNORECASE):
        # "Run the tests before git push" is about the push.
        moment = _MOMENT.split(text, maxsplit=1)[-1]
        commands = list(_commands(moment).values())
    remedies = [command for command in advised if command not in commands]
    # A pattern that also fits the remedy would stop the agent from following the lesson.
    return [command for command in commands if not fits_any(command, remedies)]


def fits_any(pattern: str, commands: Iterable[str]) -> bool:
    return any(command_matches(pattern, command) for command in commands)


def _commands(text: str) -> dict[Span, str]:
    """Find each command in the text, by its position."""
    found = {}
    end = 0
    for token in _TOKEN.finditer(text):
        start = token.start()
        if start < end:
            continue
        if token["code"]:
            command = _code_command(token["code"])
            end = token.end()
        else:
            command = _prose_command(text, token)
            end = start + len(command or "")
        if command:
            found[start, end] = command
    return found


def _prose_command(text: str, token: re.Match[str]) -> str | None:
    """Return the command that starts with this word, outside backticks."""
    program = token[0]
    if program not in _SUBCOMMANDS or text.endswith("/", 0, token.start()):
        return None
    subcommands = _SUBCOMMANDS[program].split()
    end = token.end()
    while text.startswith(" ", end):
        word = _TOKEN.match(text, end + 1)
        if not word or not (word[0].startswith("-") or word[0] in subcommands):
            break
        end = word.end()
    command = text[token.start() : end]
    return None if command in _NOT_ALONE and not _is_set_against_a_rival(text, token) else command


def _is_set_against_a_rival(text: str, word: re.Match[str]) -> bool:
    """Recognise "ruff, not black"."""
    chosen = _CHOICE.search(text, max(0, word.start() - 60), word.start())
    return chosen is not None and bool(rivals_with(word[0], chosen[1].lower()))


def _code_command(code: str) -> str | None:
    words = code.removeprefix("$ ").split()
    if not words or not (words[0] in _SUBCOMMANDS or words[0].startswith("./") or " -" in code):
        return None
    plain = re.match(r"[\w./@=:+-]+(?: [\w./@=:+-]+(?!\S))*", " ".join(words))  # up to a placeholder or an operator
    return plain[0] if plain else None


def _symbols(text: str) -> Iterator[str]:
    paths = named_paths(text)
    for piece in re.findall(r"`[^`\n]+`|[^\s`]+", text):
        word = piece.strip("`'\",;:.!?").lstrip("(")
        name = _SYMBOL.match(word)
        if not name or name[0] in paths or word[name.end() :][:1] not in ("", "(", ")"):
            continue
        called = word[name.end() :].startswith("()")
        shape = _SHAPE_IN_CODE if piece[0] == "`" else _SHAPE_IN_PROSE
        if called or shape.search(name[0]):
            yield name[0]


def _as_glob(path: str) -> str:
    if path.endswith("/"):
        return f"{path}**"
    if "/" not in path:
        return f"**/{path}"
    if "*" in path or "." in path.rpartition("/")[2]:
        return path
    return f"{path}/**"


def _few(items: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(items))[:_MOST_OF_A_KIND]
