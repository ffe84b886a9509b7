"""`json` and `re` for the modules on a hook's path, where importing those two takes a fifth of the time.

Each is imported on first use. Plain `loads` and `dumps` need only the C module that `json` itself is built on.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ["json", "re"]


class _OnFirstUse:
    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        value = getattr(__import__(self._module), name)
        setattr(self, name, value)
        return value


class _Decoding:
    """The options that the C scanner reads, as `json.loads` sets them."""

    strict = True
    object_hook = None
    object_pairs_hook = None
    parse_float = float
    parse_int = int
    parse_constant = float


class _Json(_OnFirstUse):
    """Whatever the C module does not do at once is left to `json`, so that results and errors are its own."""

    def loads(self, text: str | bytes) -> Any:
        try:
            import _json

            bare = (text.decode() if isinstance(text, bytes) else text).strip(" \t\r\n")
            value, end = _json.make_scanner(_Decoding)(bare, 0)  # type: ignore[arg-type]
            if end == len(bare):
                return value
        except Exception:
            pass
        return __import__("json").loads(text)

    def dumps(self, value: object, **options: Any) -> str:
        if options.keys() <= {"ensure_ascii", "separators"}:
            try:
                return _encoded(value, **options)
            except Exception:
                pass
        return str(__import__("json").dumps(value, **options))


def _encoded(value: object, *, ensure_ascii: bool = True, separators: tuple[str, str] = (", ", ": ")) -> str:
    module = __import__("_json")
    quote = module.encode_basestring_ascii if ensure_ascii else module.encode_basestring
    comma, colon = separators
    # After the separators come `sort_keys`, `skipkeys` and `allow_nan`.
    encode = module.make_encoder({}, None, quote, None, colon, comma, False, False, True)
    return "".join(encode(value, 0))


if TYPE_CHECKING:
    import json
    import re
else:
    json = _Json("json")
    re = _OnFirstUse("re")
