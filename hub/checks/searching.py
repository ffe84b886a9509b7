"""Searches lines with an expression, within a bound on the time.

`re` can be interrupted only by a signal, only in the main thread, and only between steps that grow with the line. So
other threads, systems without timers and very long lines use a child process, which runs this file as its script.
"""

import re
import sys

_LONGEST_LINE = 10_000
_SECONDS_TO_START = 2.0


class OutOfTime(Exception):
    pass


def search_lines(expression: str, lines: list[str], seconds: float) -> list[tuple[int, str]]:
    """Return each match as its line's index and its text. Raise `OutOfTime` after that much processor time."""
    if not lines:
        return []
    found = None
    if max(map(len, lines)) <= _LONGEST_LINE:
        found = _search_here(expression, lines, seconds)
    return _search_in_child(expression, lines, seconds) if found is None else found


def _search(expression: str, lines: list[str]) -> list[tuple[int, str]]:
    compiled = re.compile(expression)
    found = []
    for index, line in enumerate(lines):
        if compiled.search(line):
            found += [(index, match[0]) for match in compiled.finditer(line)]
    return found


def _search_here(expression: str, lines: list[str], seconds: float) -> list[tuple[int, str]] | None:
    """Search under a timer, or return None if this thread can have none."""
    try:
        import _signal as signal  # type: ignore[import-not-found]  # the module around it takes a millisecond to import
    except ImportError:
        import signal

    is_searching = True

    def interrupt(*_: object) -> None:
        if is_searching:
            raise OutOfTime

    try:
        earlier = signal.signal(signal.SIGVTALRM, interrupt)
    except (ValueError, AttributeError):
        return None
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
        return _search(expression, lines)
    finally:
        is_searching = False
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)


def _search_in_child(expression: str, lines: list[str], seconds: float) -> list[tuple[int, str]]:
    import json
    import subprocess

    request = json.dumps([expression, lines, seconds]).encode()
    command = [sys.executable, "-I", "-S", __file__]
    try:
        done = subprocess.run(
            command, input=request, capture_output=True, timeout=seconds + _SECONDS_TO_START, check=True
        )
    except (subprocess.SubprocessError, OSError) as error:
        raise OutOfTime from error
    return [(index, text) for index, text in json.loads(done.stdout)]


def _answer_parent() -> None:
    import json
    import signal

    expression, lines, seconds = json.load(sys.stdin)
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)  # with no handler, the signal ends the process
    json.dump(_search(expression, lines), sys.stdout)


if __name__ == "__main__":
    _answer_parent()
