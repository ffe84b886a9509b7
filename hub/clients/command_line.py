"""The flags that a client was started with. No payload tells them, so they are read from the hook's own parents."""

import os

_DEPTH = 3  # a shell may stand between the hook and the client, and a launcher above that
_PROCESSES = "/proc"


def client_words() -> list[str]:
    """Return the words on the command lines of this process's nearest parents, with `--a=b` as two."""
    describe = _from_files if os.path.isdir(os.path.join(_PROCESSES, "self")) else _from_ps
    words = []
    process = os.getppid()
    for _ in range(_DEPTH):
        try:
            process, line = describe(process)
        except (OSError, ValueError, IndexError):  # it has ended, or has no parent
            break
        words += line.replace("=", " ").split()
    return words


def _from_files(process: int) -> tuple[int, str]:
    """Return a process's parent and its command line."""
    with open(f"{_PROCESSES}/{process}/stat", "rb") as file:
        parent = int(file.read().rpartition(b")")[2].split()[1])
    with open(f"{_PROCESSES}/{process}/cmdline", "rb") as file:
        return parent, file.read().decode(errors="replace").replace("\0", " ")


def _from_ps(process: int) -> tuple[int, str]:
    import subprocess

    command = ["ps", "-ww", "-o", "ppid=", "-o", "args=", "-p", str(process)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    parent, line = done.stdout.decode(errors="replace").split(maxsplit=1)
    return int(parent), line
