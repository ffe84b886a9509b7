"""Programs that run another: wrappers such as `sudo`, runners such as `npx`, and shells."""

from hub.matching.programs import program

SHELLS = frozenset(("sh", "bash", "zsh", "dash", "ksh", "ash", "fish"))
_PYTHON = "python"


class Launcher:
    def __init__(self, valued: str = "", *, skips: int = 0, idle: str = "", is_remote: bool = False) -> None:
        self.valued = valued  # its options that take a value
        self.skips = skips  # how many operands stand before the command: a duration, a service
        self.idle = idle  # options with which it runs nothing
        self.is_remote = is_remote  # whether the command sees other files than ours


_WRAPPERS = {
    "sudo": Launcher("-u -g -h -p -C -D -R -T --user --group --chdir"),
    "doas": Launcher("-u -C"),
    "env": Launcher("-u -C --unset --chdir"),
    "command": Launcher(idle="-v -V"),
    "builtin": Launcher(),
    "exec": Launcher("-a"),
    "time": Launcher("-f -o"),
    "nohup": Launcher(),
    "setsid": Launcher(),
    "nice": Launcher("-n"),
    "stdbuf": Launcher("-i -o -e"),
    "timeout": Launcher("-s -k --signal --kill-after", skips=1),
    "xargs": Launcher("-a -d -E -I -L -n -P -s"),
}
_NPX = Launcher("-p --package -w --workspace --prefix --registry")
_PNPM = Launcher("-C --dir -F --filter --package")
_YARN = Launcher("--cwd -p --package")
_UV = Launcher(
    "--with --with-requirements --with-editable --from -p --python --project --directory --package --extra --group"
    " --only-group --no-group --env-file --index --index-url"
)
_COMPOSE = Launcher(
    "-f --file -p --project-name --profile --env-file --project-directory -e --env -u --user -w --workdir -v --volume"
    " --name --entrypoint --index --publish",
    skips=1,
    is_remote=True,
)
_CONTAINER = Launcher(
    "-e --env --env-file -u --user -w --workdir -v --volume --mount --name --network -p --publish --platform"
    " --entrypoint -H --context",
    skips=1,
    is_remote=True,
)
_CONDA = Launcher("-n --name -p --prefix --cwd")
_PLAIN = Launcher()
_SHELL = Launcher("-o -O --rcfile -euo -eo -euxo", idle="-n -s")
_RUNNERS = {
    "npx": _NPX,
    "npm exec": _NPX,
    "bunx": _NPX,
    "bun x": _NPX,
    "bun run": _YARN,
    "pnpx": _PNPM,
    "pnpm": _PNPM,
    "pnpm exec": _PNPM,
    "pnpm dlx": _PNPM,
    "yarn": _YARN,
    "yarn run": _YARN,
    "yarn exec": _YARN,
    "yarn dlx": _YARN,
    "yarn workspace": Launcher("--cwd", skips=1),
    "corepack": _PLAIN,
    "uv run": _UV,
    "uv tool run": _UV,
    "uvx": _UV,
    "pipx run": Launcher("--spec --python"),
    "poetry run": Launcher("-C --directory -P --project"),
    "pipenv run": _PLAIN,
    "pdm run": Launcher("-p --project"),
    "hatch run": Launcher("-e --env"),
    "pixi run": Launcher("-e --environment"),
    "conda run": _CONDA,
    "micromamba run": _CONDA,
    "bundle exec": _PLAIN,
    "composer exec": _PLAIN,
    "xcrun": Launcher("--sdk -sdk", idle="-f --find"),
    "watch": Launcher("-n --interval"),
    "docker compose exec": _COMPOSE,
    "docker compose run": _COMPOSE,
    "docker-compose exec": _COMPOSE,
    "docker-compose run": _COMPOSE,
    "podman compose exec": _COMPOSE,
    "docker exec": _CONTAINER,
    "docker run": _CONTAINER,
    "podman exec": _CONTAINER,
    "podman run": _CONTAINER,
    "kubectl exec": Launcher("-n --namespace -c --container --context", skips=1, is_remote=True),
    "ssh": Launcher("-p -i -l -o -F -J -L -R -D -b -c -E -S", skips=1, is_remote=True),
    # An interpreter runs its script, or with `python -m` a module.
    _PYTHON: Launcher("-W -X", idle="-c"),
    "node": Launcher("-r --require --import", idle="-e --eval -p --print -c --check"),
    "php": Launcher("-d -c", idle="-r -l"),
    "ruby": Launcher("-I -r", idle="-e -c"),
    **dict.fromkeys(SHELLS, _SHELL),
}
_STARTS = frozenset(name.partition(" ")[0] for name in _RUNNERS)
# The options that may stand between a runner's words, as in `docker compose -f x.yml exec`.
_BETWEEN = f"{_COMPOSE.valued} {_PNPM.valued} --cwd --prefix --directory --project -n --namespace --context"
_MOST_RUNNER_WORDS = 3
# `yarn jest` runs jest, but `yarn install` does not run install(1).
_OWN_SUBCOMMANDS = (
    "add audit bin cache config create env global i import info init install link list login ls node npm outdated pack"
    " patch publish remove rm set test unlink up update upgrade version why workspaces"
)


class Launch:
    """A command that stands behind a wrapper or a runner."""

    def __init__(self, words: list[str], runner: str = "", *, is_remote: bool = False) -> None:
        self.words = words  # empty if the runner was given no command
        self.runner = runner  # such as `uv run`; empty for a wrapper
        self.is_remote = is_remote


def launched(words: list[str]) -> Launch | None:
    """Return what a wrapper or a runner is to run, or None if the program is neither."""
    name = program(words[0])
    if name == "find":
        return Launch(_found_command(words))
    if name in _WRAPPERS:
        return Launch(_behind(name, _WRAPPERS[name], words[1:]))
    if name == "py" or name.rstrip("0123456789.") == _PYTHON:
        name = _PYTHON
    if name not in _STARTS:
        return None
    runner, start = _runner_named(name, words)
    if not runner:
        return None
    inner = _behind(runner, _RUNNERS[runner], words[start:])
    if runner == _PYTHON and "-m" in words[: len(words) - len(inner)]:
        runner = "python -m"
        return Launch(inner, runner)
    return Launch(_as_program(runner, inner), runner, is_remote=_RUNNERS[runner].is_remote)


def script_argument(words: list[str]) -> str | None:
    """Return the text that `bash -c`, `eval` or the like is given to run."""
    name = program(words[0])
    if name == "eval":
        return " ".join(words[1:])
    if name in ("ssh", "watch"):  # they hand their words to a shell
        rest = _behind(name, _RUNNERS[name], words[1:])
        return " ".join(rest) if rest and " " in rest[0] else None
    if name == "npx":
        return _after_command_option(words) if words[1:2] == ["-c"] else None
    return _after_command_option(words) if name in SHELLS or name == "su" else None


def _after_command_option(words: list[str]) -> str | None:
    for at, word in enumerate(words):
        if _is_command_option(word):
            return next((later for later in words[at + 1 :] if not later.startswith("-")), None)
    return None


def runs_its_input(words: list[str]) -> bool:
    """Return whether this is a shell that reads its commands from a pipe or a here-document."""
    name = program(words[0])
    if name in ("source", "."):
        return words[1:] == ["/dev/stdin"]
    if name not in SHELLS and name != "ssh":
        return False
    return "-n" not in words and _behind(name, _RUNNERS[name], words[1:]) in ([], ["/dev/stdin"])


def _is_command_option(word: str) -> bool:
    return word.startswith("-") and not word.startswith("--") and "c" in word


def _runner_named(name: str, words: list[str]) -> tuple[str, int]:
    """Return the longest runner that the words start with, and where its arguments start."""
    found = (name if name in _RUNNERS else "", 1)
    at = 1
    for _ in range(_MOST_RUNNER_WORDS - 1):
        at = _end_of_options(name, _BETWEEN, words, at)
        if at >= len(words):
            break
        name = f"{name} {words[at]}"
        at += 1
        if name in _RUNNERS:
            found = (name, at)
    return found


def _behind(name: str, launcher: Launcher, arguments: list[str]) -> list[str]:
    start = _end_of_options(name, launcher.valued, arguments, 0)
    if any(option in arguments[:start] for option in launcher.idle.split()):
        return []
    if launcher.skips:
        start = _end_of_options(name, launcher.valued, arguments, start + launcher.skips)
    return arguments[start:]


def _end_of_options(name: str, valued: str, words: list[str], at: int) -> int:
    options = valued.split()
    while at < len(words) and words[at].startswith("-"):
        option = words[at]
        if name == "sudo" and set(option[1:-1]) <= set("EHinS"):  # the `-u` of `-iu deploy`
            option = f"-{option[-1]}"
        at += 2 if option in options else 1
    return at


def _as_program(runner: str, inner: list[str]) -> list[str]:
    """Return the command as it would be typed without the runner: `prisma@5 db push` is `prisma db push`."""
    if runner == "yarn workspace" and inner[:1] in (["run"], ["exec"]):
        inner = inner[1:]
    if not inner:
        return []
    if runner.startswith(("yarn", "pnpm")) and "exec" not in runner and inner[0] in _OWN_SUBCOMMANDS.split():
        return []
    first = inner[0]
    unversioned = first[:1] + first[1:].partition("@")[0].partition("==")[0]
    return [unversioned, *inner[1:]]


def _found_command(words: list[str]) -> list[str]:
    for at, word in enumerate(words):
        if word in ("-exec", "-execdir"):
            return words[at + 1 :]
    return []
