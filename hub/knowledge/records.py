"""A learning as the index stores it."""

import json
import sqlite3

from hub.knowledge.learning import Citation, Learning
from hub.matching.scope import Scope

_ENCODER = json.JSONEncoder(default=vars, check_circular=False, separators=(",", ":"))


def dump_learning(learning: Learning) -> str:
    return _ENCODER.encode(vars(learning))


def load_learning(text: str) -> Learning:
    try:
        values = json.loads(text)
        for name in ("tags", "adopted_paths", "check", "check_problems"):
            values[name] = tuple(values[name])
        values["applies_to"] = Scope(*map(tuple, values["applies_to"].values()))
        values["evidence"] = tuple(Citation(**row | {"refs": tuple(row["refs"])}) for row in values["evidence"])
        return Learning(**values)
    except (ValueError, KeyError, TypeError) as error:
        raise sqlite3.DatabaseError("malformed record in the index") from error
