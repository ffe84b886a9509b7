"""Waits for git in a thread. Importing `concurrent.futures` would cost a quarter of what that saves."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

_Result = TypeVar("_Result")


class Meanwhile(Generic[_Result]):
    def __init__(self, work: Callable[[], _Result]) -> None:
        self._result: _Result
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._run, args=(work,))
        self._thread.start()

    def result(self) -> _Result:
        self._thread.join()
        if self._error:
            raise self._error
        return self._result

    def _run(self, work: Callable[[], _Result]) -> None:
        try:
            self._result = work()
        except Exception as error:
            self._error = error
