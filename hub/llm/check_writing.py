"""How a model is asked to write a rule's check, and how its answer becomes clauses."""

from typing import Any

from hub.checks.check import COMMAND, CONTENT, EXISTING, FILE, NEW, STEP
from hub.checks.clauses import KEYS

CHECK_GUIDE = r"""A check is a list of clauses that a program tests at each act of every later agent; an act that breaks
any clause is refused. Give [] unless commands, paths or added lines show a breach for certain, as they cannot for a
rule about judgement, design, scope or how to talk. A check that stops honest work is worse than none. The clauses:
- {"kind": "command", "commands": [], "unless": []}: a shell command matches one of "commands" and none of "unless".
- {"kind": "file", "paths": [], "except": [], "only": "any"}: a tool or the shell writes, moves or removes such a file.
  "only" is "new" if just adding files is wrong, and "existing" if adding is fine. Reading and generators pass.
- {"kind": "content", "text": [], "paths": [], "except": [], "comments": false}: a line added to such a file matches one
  of the Python regular expressions, searched line by line. Whole-line comments count only with "comments": true.
- {"kind": "step", "commands": [], "paths": [], "except": [], "before": ["finish"]}: such a file changed, none of
  "commands" has passed since, and the agent comes to one of "before": "finish" (the end of its turn) or patterns such
  as "git commit". Name just the moments that the developer named, else "finish". Each needed step is its own clause.
A command pattern is words, not a regular expression: the program (its folder is ignored), then words that must follow
in that order, with any others between. Flags match anywhere, joined or apart, with or without "=value". A word may
hold * and alternatives, as in "git push --force|-f"; a lone * is any operand. It also matches behind cd, NAME=value,
sudo, xargs, npx, yarn, pnpm exec, uv run, bundle exec, python -m and the like, and never in quoted text. For "always
with X", put the command in "commands" and its right forms in "unless": ["pytest"] unless ["uv run pytest"].
Paths are globs from the project's root, such as "db/migrations/**" or "**/*.{ts,tsx}"; [] is every file.
Write the check for the rule, not for the one incident:
- Think how else an agent would make this mistake next month, and cover that: other subcommands, aliases, long and
  short flags, wrapper scripts and rival tools; other spellings, quotes, imports and equivalent calls; every folder and
  file extension that the rule is about. For a step, list each usual way to run it, without optional arguments.
- Then think of honest work that looks alike, and let it through: whatever the rule asks for, the agent's fix, what the
  developer exempts, commands that only look, longer names that contain the word (use \b), and documents or other
  files that the rule is not about."""

_ANY = "any"
_TYPES: dict[str, dict[str, Any]] = {
    "only": {"type": "string", "enum": [_ANY, NEW, EXISTING]},
    "comments": {"type": "boolean"},
}


def strict_object(**properties: dict[str, Any]) -> dict[str, Any]:
    """Return an object's schema as strict structured output needs it: every property required, and no others."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def check_schema(**bounds: int) -> dict[str, Any]:
    """Return the schema of a check. `bounds` hold for each of its lists, as in `maxItems=8`."""
    texts = {"type": "array", "items": {"type": "string"}, **bounds}
    clauses = []
    for kind in (COMMAND, FILE, CONTENT, STEP):
        properties = {key: _TYPES.get(key, texts) for key in KEYS[kind] if key != "diff"}
        clauses.append(strict_object(kind={"type": "string", "enum": [kind]}, **properties))
    return {"type": "array", "items": {"anyOf": clauses}, **bounds}


def offered_clauses(answer: object) -> list[Any]:
    """Return the clauses in an answer, without the values that only fill the schema. They are not validated."""
    items = answer if isinstance(answer, list) else [answer]
    return [_without_fillers(item) for item in items if item and not _is_blank_form(item)]


def _is_blank_form(item: object) -> bool:
    """Return whether it only repeats a clause's shape from the guide, as a small model does."""
    if not isinstance(item, dict) or str(item.get("kind")) not in KEYS:
        return False
    required = KEYS[item["kind"]][0]
    return item.get(required) == []


def _without_fillers(item: object) -> object:
    if not isinstance(item, dict):
        return item
    return {key: value for key, value in item.items() if value and (key, value) != ("only", _ANY)}
