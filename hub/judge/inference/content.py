"""Content clauses: code that the mistake added, the fix took out, and the user's words point at."""

import functools
import re
from collections.abc import Iterator
from itertools import islice

from hub.checks.check import CONTENT
from hub.checks.comments import comment_lines
from hub.judge.inference.episode import Change, ClauseData, Episode
from hub.judge.inference.places import PROSE, TEST_FILES, ending, is_test, named_folders, same_kind
from hub.language.mentions import named_paths
from hub.language.orders import (
    asks_for,
    clause_around,
    is_asked_for,
    places_like,
    places_of,
    refuses,
    what_follows,
    word_parts,
)
from hub.language.stance import Span, speaks_against
from hub.language.words import FILLERS

_MOST_FILES = 20
_MOST_LINES = 400
_LONGEST_LINE = 300
_LONGEST_SNIPPET = 5  # tokens
_TOKEN = re.compile(r"\w+|!!|[^\w\s]")
_SNIPPET = re.compile(r"!!|[@!.]?[A-Za-z_].*[\w*]")
_IMPORTING = r"\b(?:import|from|require|using|use|include)\b"
_IMPORT = re.compile(
    r"""(?:\bfrom|\brequire\(?|\bimport\(?)\s*['"](@?\w[\w./-]*)['"]"""
    r"|^\s*(?:from|using|use|import(?!.*\bfrom\b)(?: static)?)\s+(\w[\w.]*)"
)
_CALL = re.compile(r"(?<!\bdef )(?<!\bfn )(?<!\bfunc )(?<!\bfunction )\b((?:\w+(?:\.|::))?[A-Za-z_]\w*)!?\(")
_COMPOUND_NAME = re.compile(r"\b[A-Za-z][a-z]+(?:[A-Z_][A-Za-z]+)\b")
_SENTENCE_IN_QUOTES = re.compile(r"""(["'`])\w[^"'`]* [^"'`]*\1""")
_ONLY_SOMETIMES = re.compile(r"(?:for|pra|para|pour|für|when|if|unless|without|that|on)\b")
_ALLOWANCE = re.compile(r"\b(?:fine|ok|okay|allowed|except|outside|only|(?:is|are) for|can|may|belongs?)\b")
_USUAL_EXCEPTIONS = ("scripts", "bin", "cmd", "cli", "tools", "examples", "main", "config", "settings", "migrations")
_SHIPPED_CODE = re.compile(r"(?i)\b(?:tests?|specs?|(?:prod\w*|lib\w*|app\w*) code)\b")
# Code that people describe, since it has no name to quote.
_DESCRIBED = {
    r"\bhex\b|\bcolou?rs?\b": r"#(?:[0-9a-fA-F]{3}){1,2}\b",
    r"\binline styl": r"\bstyle=",
    r"\bbare except": r"\bexcept\s*:",
    r"\b(?:star|wildcard) import": r"\bimport\b.*\*",
    r"\bdefault export": r"\bexport default\b",
    r"\b(?:relative|absolute) import": r"""\bfrom\s+['"]?\.\.""",
    r"\b(?:force.unwrap|non.null assert)": r"[\w)\]]!+(?![=\w\"'])",
    r"\benv(?:ironment)?[ -]?var": r"\bprocess\.env\b|\bos\.environ\b|\b[gG]etenv\(|\bENV\[",
    r"\b(?:skip|disabl)": r"\b(?:mark|it|test|describe|unittest|t)\.[sS]kip\b|\bxit\(|@(?:Disabled|Ignore)\b",
    r"\bemojis?\b": r"[\u2600-\u27bf\U0001f300-\U0001faff]",
}


def content_clauses(episode: Episode) -> Iterator[ClauseData]:
    for reading in (_dropped_imports, _quoted_code, _described_code, _dropped_calls):
        for change in episode.mistake.edits[-_MOST_FILES:]:
            if ending(change.path) in PROSE:
                continue
            if ending(change.path) == "rs" and _spares_tests(episode.words, change.path):
                continue  # Rust keeps tests in the file that they test, so no glob can spare them
            expressions = [
                text for text in dict.fromkeys(reading(episode, change)) if _is_mended(episode, change, text)
            ]
            if expressions:
                yield _clause(episode, change, expressions[:3])


def code_expression(snippet: str, before: str = "", after: str = "") -> str:
    """Return an expression for some code, narrowed by what stood around it: `print(` is not the word "print"."""
    expression = r"\s*".join(map(re.escape, re.findall(r"[^\s:]+|:", snippet))).replace(r"\-", "-")
    expression = _opening(snippet, before) + expression
    if call := re.match(r"!?\(", after):
        expression += re.escape(call[0])
    elif snippet[-1].isalnum():
        expression += r"\b"
    is_sql = snippet.isupper() and " " in snippet
    return f"(?i){expression}" if is_sql else expression


def _opening(snippet: str, before: str) -> str:
    if not snippet[0].isalnum():
        return ""
    if before.endswith(".") and "." not in snippet:
        return r"\."
    if not snippet.isalpha():
        return r"\b"
    if re.search(r"(?::|\bas) $", before):
        return r"(?::|\bas|<)\s*"  # a type
    return before[-1] if before.endswith(tuple(":@!<")) else r"(?<![\w.])"


def _lines(change: Change) -> list[str]:
    return [line for line in change.added[:_MOST_LINES] if len(line) <= _LONGEST_LINE]


def _count(expression: str, lines: list[str]) -> int:
    search = re.compile(expression).search
    return sum(search(line, 0, _LONGEST_LINE) is not None for line in lines[:_MOST_LINES])


def _is_mended(episode: Episode, change: Change, expression: str) -> bool:
    """Return whether the mistake brought a match in, and the fix brings in none."""
    later = episode.fix.changes.get(change.path)
    is_brought = _count(expression, change.added) > _count(expression, change.removed)
    return is_brought and not (later and _count(expression, later.added))


def _is_replaced(episode: Episode, change: Change, expression: str) -> bool:
    later = episode.fix.changes.get(change.path)
    if later is None or later.is_removed:
        return False
    return later.is_whole or _count(expression, later.removed) > 0


def _dropped_imports(episode: Episode, change: Change) -> Iterator[str]:
    """Read "we got rid of lodash", or "use httpx" where the fix swaps one import for that one."""
    later = episode.fix.changes.get(change.path)
    imported = _modules(_lines(change))
    kept = _modules(later.added) if later else []
    dropped = [module for module in imported if module not in kept]
    is_swap = len(dropped) == 1 and any(asks_for(episode.words, module) for module in set(kept) - set(imported))
    for module in dropped:
        name = _named_part(episode.words, module, kept)
        expression = _import_expression(module, name)
        if refuses(episode.words, name) or ((name or is_swap) and _is_replaced(episode, change, expression)):
            yield expression


def _named_part(words: str, module: str, kept: list[str]) -> str:
    """Return what the words call a module, or "". A part of its name that the fix's imports share does not count."""
    for name in (module, *re.split(r"[./]", module)):
        if not any(name in other for other in kept) and _is_pointed_at(words, name):
            return name
    return ""


def _import_expression(module: str, name: str) -> str:
    """Return an expression for importing a module, or all of its package if that is what the user names."""
    banned = name if name and module.startswith(name) else module
    return rf"{_IMPORTING}.*(?<![\w./-]){re.escape(banned)}\b"


def _modules(lines: list[str]) -> list[str]:
    imports = [_IMPORT.search(line[:_LONGEST_LINE]) for line in lines]
    return [found[1] or found[2] for found in imports if found]


def _is_pointed_at(words: str, name: str) -> bool:
    return len(name) > 1 and name not in FILLERS and bool(_objections(words, name))


@functools.lru_cache(maxsize=1024)  # the same names come up on line after line
def _objections(words: str, name: str) -> list[Span]:
    return [place for place in places_like(words, name) if _is_general(words, place)]


def _is_general(words: str, place: Span) -> bool:
    """Return whether the words neither ask for what stands there, nor object to it for one purpose only."""
    return not is_asked_for(words, place) and not _ONLY_SOMETIMES.match(what_follows(words, place))


def _quoted_code(episode: Episode, change: Change) -> Iterator[str]:
    """Read "no console.log": the longest pieces of an added line that the words hold too."""
    lowered = episode.words.lower()
    for line in _lines(change):
        tokens = list(_TOKEN.finditer(line))
        end_of_last = 0
        for at, first in enumerate(tokens):
            if first.start() < end_of_last or first[0].lower() not in lowered:
                continue
            for last in reversed(tokens[at : at + _LONGEST_SNIPPET]):
                if expression := _blamed_snippet(episode, change, line, (first.start(), last.end())):
                    end_of_last = last.end()
                    yield expression
                    break


def _blamed_snippet(episode: Episode, change: Change, line: str, span: Span) -> str | None:
    """Return an expression for a piece of a line, if the words object to it and the fix bears them out."""
    words = episode.words
    start, end = span
    snippet = line[start:end]
    if not _SNIPPET.fullmatch(snippet) or snippet.lower() not in words.lower() or not _objections(words, snippet):
        return None
    owner = re.search(r"(\w+)\.$", line[:start])
    if owner and places_of(words, owner[1]):
        start = owner.start()  # "console logs" are not `Math.log`
    expression = code_expression(line[start:end], line[:start], line[end:])
    if not _is_mended(episode, change, expression):
        return None
    is_replaced = _is_replaced(episode, change, expression)
    if re.fullmatch(r"[A-Za-z][a-z ]*", snippet):  # it may be plain English
        is_blamed = is_replaced and _is_meant_as_code(words, line, span)
    else:
        is_blamed = is_replaced or _is_refused(words, snippet)
    return expression if is_blamed else None


def _is_meant_as_code(words: str, line: str, span: Span) -> bool:
    word = line[slice(*span)]
    if any(found.start() < span[0] < found.end() for found in _SENTENCE_IN_QUOTES.finditer(line)):
        return False
    return _is_refused(words, word) or (_is_syntax(line, span) and word.lower() not in FILLERS)


@functools.lru_cache(maxsize=1024)
def _is_refused(words: str, name: str) -> bool:
    return any(_ends_a_ban(words, place) for place in _objections(words, name))


def _ends_a_ban(words: str, place: Span) -> bool:
    """Return whether the words end a ban with this. "Don't use any" bans `any`; "don't add any files" does not."""
    follows = what_follows(words, place)
    is_last = re.match(r"$|(?:\(\)? ?)?(?:in|under|outside|types?|calls?|statements?|comments?|keyword)\b", follows)
    return bool(is_last) and speaks_against(words, *place)


def _is_syntax(line: str, span: Span) -> bool:
    """Return whether a word is a call, a decorator or a tag, rather than a variable."""
    is_call = any(found.end(1) == span[1] for found in _CALL.finditer(line))
    return is_call or line[: span[0]].endswith(tuple(":@!<"))


def _described_code(episode: Episode, change: Change) -> Iterator[str]:
    for description, expression in _DESCRIBED.items():
        if re.search(description, episode.words.lower()) and _is_replaced(episode, change, expression):
            yield expression


def _dropped_calls(episode: Episode, change: Change) -> Iterator[str]:
    """Read a fix that replaces one call, where the words allude to it or ask for what takes its place."""
    later = episode.fix.changes.get(change.path)
    calls = {}
    for line in _lines(change):
        calls.update({_call_expression(found): found[1] for found in _CALL.finditer(line)})
    mended = (text for text in calls if _is_mended(episode, change, text) and _is_replaced(episode, change, text))
    dropped = list(islice(mended, 2))
    if not later or len(dropped) != 1:
        return
    expression = dropped[0]
    name = calls[expression]
    gained = set(re.findall(r"\w{3,}", " ".join(later.added))) - set(re.findall(r"\w+", " ".join(change.added)))
    is_alluded_to = any(_is_pointed_at(episode.words, part) for part in word_parts(name))
    if is_alluded_to or any(asks_for(episode.words, word) for word in gained - FILLERS):
        yield expression


def _call_expression(call: re.Match[str]) -> str:
    """Return an expression for a call. A method with a telling name counts on any object."""
    line = call.string
    method = call[1].rpartition(".")[2]
    start = call.end(1) - len(method) if len(word_parts(method)) > 1 else call.start(1)
    return code_expression(line[start : call.end(1)], line[:start], line[call.end(1) :])


def _clause(episode: Episode, change: Change, expressions: list[str]) -> ClauseData:
    words = episode.words
    folders = [folder for folder, place in named_folders(words, change.path) if _is_where(words, place)]
    within = f"{folders[0]}/**" if folders else "**"
    comments = [change.added[index] for index in comment_lines(change.path, change.added)]
    # Where the fix moves the code is where it belongs.
    new_homes = [later.path for later in episode.fix.edits if any(_count(text, later.added) for text in expressions)]
    return {
        "kind": CONTENT,
        "text": expressions,
        "paths": [f"{within}/{same_kind(change.path)}"],
        "except": _exceptions(words, change.path) + new_homes + _wrappers(episode, change),
        "comments": any(_count(expression, comments) for expression in expressions),
    }


def _is_where(words: str, place: Span) -> bool:
    before = clause_around(words, place)[0]
    is_one_of_several = re.match(r"/?`? (?:or|and) ", words[place[1] :])
    return (
        re.search(r"\b(?:in|under|inside|from|en|dans|em) (?:the |our )?\S*$", before) is not None
        and not is_one_of_several
    )


def _exceptions(words: str, path: str) -> list[str]:
    """Return globs for the places where the words allow the code."""
    found: list[str] = list(TEST_FILES) if _spares_tests(words, path) else []
    for name in named_paths(words):
        if name.strip("/") not in path and not name.startswith(("/", "~", "..")):
            found += [f"**/{name.strip('/')}", f"**/{name.strip('/')}/**"]
    for name in _USUAL_EXCEPTIONS:
        clauses = [" ".join(clause_around(words, place)) for place in places_like(words, name)]
        if name not in path and any(map(_ALLOWANCE.search, clauses)):
            found += [f"**/{name}/**", f"**/{name}.*"]
    if "**/migrations/**" in found:
        found.append("**/migrate/**")  # as Rails calls the folder
    return found


def _spares_tests(words: str, path: str) -> bool:
    return _SHIPPED_CODE.search(words) is not None and not is_test(path)


def _wrappers(episode: Episode, change: Change) -> list[str]:
    """Return globs for the helper that the user asks for in place of the code, since it has to hold that code."""
    later = episode.fix.changes.get(change.path)
    names = _COMPOUND_NAME.findall(" ".join(later.added[:_MOST_LINES])) if later else []
    written = " ".join(_lines(change))
    return [f"**/{name}.*" for name in dict.fromkeys(names) if name not in written and places_of(episode.words, name)]
