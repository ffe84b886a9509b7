"""Whether two hand-written rules hold in the same place and for the same readers."""

import re

from hub.clients.rule_files import ON_REQUEST
from hub.curation.reach import files_reached
from hub.delivery.tree import Tree
from hub.home.git import ask_git
from hub.knowledge.on_file.cues import bans
from hub.knowledge.on_file.places import INSTRUCTIONS, place_of
from hub.knowledge.on_file.rule import WrittenRule
from hub.knowledge.on_file.standing_alone import is_a_step
from hub.language.words import word_set

# A heading that names one of these limits the rules under it.
_SUBJECTS = word_set("""
    python javascript typescript js ts go golang rust java kotlin swift ruby php c c++ c# scala elixir dart sql shell
    bash css html yaml json markdown makefile makefiles terraform react vue frontend backend client server mobile web
    ios android windows linux macos ci production staging local legacy
""")
_ABSOLUTE = re.compile(r"(?i)\b(?:always|never|only|all|every|anywhere|must|don't|do not)\b")
_SPECIFIC = re.compile(r'`[^`]+`|"[^"]+"|“[^”]+”|\d+')


def makes_needless(kept: WrittenRule, spare: WrittenRule) -> bool:
    """Of two rules that say the same, return whether every agent that reads `spare` has `kept` too."""
    is_elsewhere = kept.file != spare.file
    if is_elsewhere and not _is_loaded_with(kept, spare):
        return False
    if is_a_step(spare) or is_a_step(kept):  # a procedure needs each of its steps
        return False
    if not _subjects(kept) <= _subjects(spare) or _are_in_parallel_sections(kept, spare):
        return False
    return all(each.strip('`"“”') in kept.text for each in _SPECIFIC.findall(spare.text))


def hold_together(one: WrittenRule, other: WrittenRule, tree: Tree | None) -> bool:
    """Return whether an agent is ever to follow both at once."""
    if any(rule.lead and not bans(rule.lead) for rule in (one, other)):
        return False  # it is one of several cases
    if one.file == other.file and one.context != other.context:
        return False  # its author put each where it holds
    return _subjects(one) == _subjects(other) and _scopes_meet(one, other, tree)


def is_written_later(root: str, one: WrittenRule, other: WrittenRule) -> bool:
    return _written_at(root, one) > _written_at(root, other)


def _written_at(root: str, rule: WrittenRule) -> float:
    """Return when git last saw the line change. What it does not know is newest."""
    blamed = ask_git(root, "blame", "--porcelain", "--no-textconv", f"-L{rule.line},+1", "--", rule.file) or ""
    moment = re.search(r"^author-time (\d+)", blamed, re.MULTILINE)
    return float(moment[1]) if moment and not blamed.startswith("0" * 40) else float("inf")


def _is_loaded_with(kept: WrittenRule, spare: WrittenRule) -> bool:
    if kept.loading == ON_REQUEST or (kept.is_private and not spare.is_private):
        return False
    if not _readers(spare) <= _readers(kept):
        return False
    if not kept.paths or kept.paths == spare.paths:
        return True
    is_folder = len(kept.paths) == 1 and kept.paths[0].endswith("/**")
    return is_folder and bool(spare.paths) and all(glob.startswith(kept.paths[0][:-2]) for glob in spare.paths)


def _readers(rule: WrittenRule) -> set[str]:
    """Name who loads the rule. Instruction files have different readers, so a twin there has its use."""
    readers = set()
    for name in rule.loaded_through:
        place = place_of(name)
        if place and place.kind != INSTRUCTIONS:
            readers.add(place.kind)
        else:
            readers.add(name.rpartition("/")[2].partition(".")[0].lower())
    return readers


def _scopes_meet(one: WrittenRule, other: WrittenRule, tree: Tree | None) -> bool:
    if one.paths == other.paths:
        return True
    if _folders(one) != _folders(other):
        return False  # to every client, the nearer file makes an exception
    if not one.paths or not other.paths:
        general = other if one.paths else one
        return _ABSOLUTE.search(general.text) is not None
    return tree is not None and not files_reached(tree, one.paths).isdisjoint(files_reached(tree, other.paths))


def _folders(rule: WrittenRule) -> set[str]:
    return {place.folder for place in map(place_of, rule.loaded_through[:1]) if place and place.folder}


def _subjects(rule: WrittenRule) -> set[str]:
    """Return the languages, parts and paths that the headings above a rule limit it to. A title limits nothing."""
    titles = rule.context[1:] if len(rule.context) > 1 else rule.context
    words = re.findall(r"`[^`]+`|[\w+#]+/[\w/]*|[\w+#]+", " ".join(titles).lower())
    return {word for word in words if word in _SUBJECTS or "/" in word or "`" in word}


def _are_in_parallel_sections(one: WrittenRule, other: WrittenRule) -> bool:
    """Recognise "Billing > Testing" and "Search > Testing", of which each speaks for its own part."""
    return one.file == other.file and one.context != other.context and one.context[-1:] == other.context[-1:]
