"""Scopes for the reviewer: which one a lesson's words suggest, and what it would match."""

import re
from collections.abc import Iterable, Iterator

from hub.language.mentions import named_paths
from hub.matching.commands import command_matches
from hub.matching.globs import clean_path, glob_regex, path_matches
from hub.matching.scope import Scope

__all__ = ["command_matches", "glob_regex", "matching_paths", "path_matches", "suggest_scope"]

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
# As one bare word these are English, or a subject rather than a command.
_NOT_ALONE = frozenset(
    ("git", "gh", "go", "make", "docker", "python", "python3", "node", "kill", "find", "cat", "black", "bundle")
) | {"gem", "prettier", "prisma", "dotnet", "apt", "brew"}
_CLAUSE = re.compile(
    r"(?P<against>\b(?:never|not|don['’]?t|avoid|stop|no|instead\s+of|rather\s+than|over|without)\b)"
    r"|(?P<turn>[;:.!?](?=\s|$)|\s[-–—]+\s|\b(?:but|always|prefer|because|since|unless)\b"
    r"|(?:,|\band|\bthen)\s+(?:use|run)\b)"
    r"|`(?P<code>[^`\n]{1,200})`|(?P<word>[.-]{0,2}\w(?:[\w.-]*\w)?)",
    re.IGNORECASE,
)
_SYMBOL = re.compile(r"[A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)*")


def matching_paths(globs: Iterable[str], paths: Iterable[str]) -> list[str]:
    """The paths that any of the globs matches: a scope's reach."""
    expression = re.compile("|".join(map(glob_regex, globs)) or "(?!)")
    return [path for path in paths if expression.match(path if path.isascii() else clean_path(path))]


def suggest_scope(text: str) -> Scope:
    """The paths, commands and symbols that a lesson names. For "use X, not Y" the command is Y, the one to catch."""
    text = text[:_MOST_CHARACTERS]
    paths = [_as_glob(path) for path in named_paths(text) if not path.startswith(("/", "~", ".."))]
    mentioned = list(_commands(text))
    commands = [command for command, unwanted in mentioned if unwanted]
    if not commands and not re.search(r"\b(?:use|prefer)\b", text, re.IGNORECASE):
        # "Run the tests before git push" is about the push.
        moment = re.split(r"\b(?:before|after|when|whenever)\b", text, maxsplit=1, flags=re.IGNORECASE)[-1]
        commands = [command for command, _ in _commands(moment)]
    wanted = [command for command, unwanted in mentioned if not unwanted and command not in commands]
    # A pattern that also fits the remedy would stop the agent from following the lesson.
    commands = [command for command in commands if not any(command_matches(command, other) for other in wanted)]
    return Scope(_few(paths), _few(commands), _few(_symbols(text)))


def advised_commands(text: str) -> list[str]:
    """The commands that a lesson names without speaking against them."""
    return [command for command, unwanted in _commands(text) if not unwanted]


def _commands(text: str) -> Iterator[tuple[str, bool]]:
    """Each command in the text, and whether its clause speaks against it."""
    tokens = list(_CLAUSE.finditer(text))
    against, at = False, 0
    while at < len(tokens):
        token = tokens[at]
        at += 1
        if token.lastgroup in ("against", "turn"):
            # In "never push without make test" the second negation undoes the first.
            against = token.lastgroup == "against" and not (against and token[0].lower() == "without")
        elif token["code"] and (command := _code_command(token["code"])):
            yield command, against
        elif token["word"] in _SUBCOMMANDS and text[token.start() - 1 : token.start()] != "/":
            words = [token["word"]]
            while at < len(tokens) and text[tokens[at - 1].end() : tokens[at].start()] == " ":
                word = tokens[at][0]
                if not word.startswith("-") and word not in _SUBCOMMANDS[words[0]].split():
                    break
                words.append(word)
                at += 1
            if len(words) > 1 or words[0] not in _NOT_ALONE:
                yield " ".join(words), against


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
        # Without backticks, PostgreSQL, GitHub and macOS are names of products.
        shape = r"[^\W_]_[^\W_]|::|[a-z][A-Z]|\w\.\w" if piece[0] == "`" else r"[^\W_]_[^\W_]|::|^[a-z]{2,}[A-Z][a-z]"
        if called or re.search(shape, name[0]):
            yield name[0]


def _as_glob(path: str) -> str:
    if path.endswith("/"):
        return f"{path}**"
    if "/" not in path:
        return f"**/{path}"
    return path if "*" in path or "." in path.rpartition("/")[2] else f"{path}/**"


def _few(items: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(items))[:_MOST_OF_A_KIND]
