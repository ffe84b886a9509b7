"""All the rules that a checkout has on file, with the imports, links and scopes of their files followed."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from hub.clients.rule_files import ALWAYS, BY_PATH, Header, is_generated
from hub.clients.rule_formats import FORMATS, PLAIN_FILES, notes_of_agents
from hub.home.paths import is_within, with_tilde
from hub.home.text import folded, storable
from hub.knowledge.on_file.parsing import statements_in
from hub.knowledge.on_file.places import (
    INSTRUCTIONS,
    MEMORY,
    ClientFile,
    ignored_among,
    main_root_of,
    place_of,
    places_in,
)
from hub.knowledge.on_file.rule import RuleFile, WrittenRule, is_private

_IMPORT_DEPTH = 5
_MOST_IMPORTS = 200  # of one file
_IMPORT = re.compile(r"(?<![^\s\ufeff])@((?:[\w~./-]|\\ )+)")
_CODE_OR_COMMENT = re.compile(r"(?s)(```|~~~).*?(?:\1|\Z)|`[^`\n]*`|<!--.*?(?:-->|\Z)")
_LONGEST_FILE = 4 * 1024 * 1024  # bytes; no client loads more
_PROSE = (".md", ".mdc", ".markdown", ".txt")


@dataclass
class OnFile:
    statements: list[WrittenRule] = field(default_factory=list)  # the rules, and what only describes
    files: list[RuleFile] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # files that are there, but whose rules are not known

    @property
    def rules(self) -> list[WrittenRule]:
        return [statement for statement in self.statements if statement.is_rule]

    def find(self, file: str, text: str) -> WrittenRule | None:
        """Return what says this in that file, on whatever line. `text` is a rule's `text` or its `source`."""
        wanted = folded(text)
        in_file = (rule for rule in self.statements if rule.file == file)
        return next((rule for rule in in_file if wanted in (folded(rule.text), folded(rule.source))), None)

    def with_copies(self, rule: WrittenRule) -> WrittenRule:
        """Return a scoped rule with the globs of every file that says the same, since one note stands for all."""
        if not rule.paths:
            return rule
        copies = [each for each in self._copies[folded(rule.text)] if each.is_private == rule.is_private]
        globs = dict.fromkeys(glob for each in (rule, *copies) for glob in each.paths)
        return replace(rule, paths=tuple(globs))

    @cached_property
    def _copies(self) -> defaultdict[str, list[WrittenRule]]:
        copies = defaultdict(list)
        for rule in self.statements:
            copies[folded(rule.text)].append(rule)
        return copies


def rules_on_file(root: str, files: Sequence[str] = ()) -> OnFile:
    """Read every rule file of a checkout, or only `files` and what they import. Nothing is raised or written."""
    reading = _Reading(os.path.realpath(root))
    reading.add_all()
    wanted = reading.add_named(files) if files else set(reading.sources)
    found = OnFile()
    for path, problem in reading.problems.items():
        if path in wanted or not files:
            found.problems.append(problem)
            if path not in reading.sources:
                found.unread.append(name_of(reading.root, path))
    ignored = ignored_among(reading.root, [source.file for source in reading.inside()])
    for path, source in reading.sources.items():
        if path in wanted:
            source = replace(source, is_private=source.is_private or source.file in ignored)
            found.files.append(source)
            found.statements += statements_in(reading.texts[path], source)
    return found


def still_written(root: str, file: str, text: str) -> WrittenRule | None:
    """Return the rule as it stands now. To ask about many, read once and use `OnFile.find`."""
    return rules_on_file(root, [file]).find(file, text)


def path_of(root: str, file: str) -> str:
    """Return the absolute path of a file named as `WrittenRule.file` names it."""
    return os.path.normpath(os.path.join(root, os.path.expanduser(file) if file.startswith("~/") else file))


def name_of(root: str, path: str) -> str:
    """Return a real path as users see it."""
    if is_within(path, root):
        return storable(os.path.relpath(path, os.path.realpath(root)))
    user = os.path.realpath(os.path.expanduser("~"))
    return storable("~/" + os.path.relpath(path, user) if is_within(path, user) else with_tilde(path))


class _Reading:
    """The files found so far, by real path, so that each is read once however many ways lead to it."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.sources: dict[str, RuleFile] = {}
        self.texts: dict[str, str] = {}
        self.problems: dict[str, str] = {}

    def add_all(self) -> None:
        places = places_in(self.root)
        try:
            notes = notes_of_agents(self.root, main_root_of(self.root))
        except OSError as error:
            notes = []
            self.problems[error.filename] = f"{with_tilde(error.filename)} cannot be read: {error.strerror}."
        places += [ClientFile(name_of(self.root, note), MEMORY, "") for note in notes]
        entries = [entry for entry in map(self._add, places) if entry]
        # A file that several import gets the widest of their scopes, and is private only if they all are.
        for entry in sorted(entries, key=lambda entry: (entry.is_private, bool(entry.paths))):
            self._add_imports(entry)

    def add_named(self, files: Sequence[str]) -> set[str]:
        """Add files that may lie anywhere, and return their real paths with those of their imports."""
        wanted = set()
        for file in files:
            path = os.path.realpath(path_of(self.root, file))
            wanted.add(path)
            if not os.path.isfile(path):
                self.problems[path] = f"{file} is not a file."
                continue
            name = name_of(self.root, path)
            place = place_of(name) if is_within(path, self.root) else None
            entry = self.sources.get(path) or self._add(place or ClientFile(name, INSTRUCTIONS, ""))
            if entry:
                wanted |= self._add_imports(entry)
        return wanted

    def inside(self) -> list[RuleFile]:
        return [source for source in self.sources.values() if is_within(source.path, self.root)]

    def _add(self, place: ClientFile) -> RuleFile | None:
        """Read a file that a client looks for, and return it as seen from that place."""
        path = os.path.realpath(path_of(self.root, place.name))
        text = self._text(path)
        if text is None:
            return None
        has_header = place.kind in FORMATS and not place.name.endswith(tuple(PLAIN_FILES))
        header = FORMATS[place.kind].parse(text) if has_header else Header()
        paths = _under(place.folder, header.paths)
        name = name_of(self.root, path)
        entry = RuleFile(
            file=name,
            path=path,
            kind=place.kind,
            folder=place.folder,
            paths=paths,
            is_private=place.kind == MEMORY or is_private(place.name) or is_private(name),
            loading=BY_PATH if paths and header.loading == ALWAYS else header.loading,
            loaded_through=(place.name,),
        )
        self._note(entry)
        return entry

    def _add_imports(self, entry: RuleFile) -> set[str]:
        reached = {entry.path}
        level = [] if entry.kind == MEMORY else [entry]
        for _ in range(_IMPORT_DEPTH):
            imports = [(importer, path) for importer in level for path in self._imports_of(importer)]
            level = []
            for importer, path in imports:
                if path in reached or self._text(path) is None:
                    continue
                reached.add(path)
                name = name_of(self.root, path)
                level.append(
                    replace(importer, file=name, path=path, is_private=importer.is_private or is_private(name))
                )
                self._note(level[-1])
        return reached

    def _imports_of(self, source: RuleFile) -> list[str]:
        """Return the imports that are prose: `@package.json` holds no rules."""
        names = _IMPORT.findall(_CODE_OR_COMMENT.sub("", self.texts[source.path]))[:_MOST_IMPORTS]
        paths = [path_of(os.path.dirname(source.path), name.replace("\\ ", " ").rstrip(".")) for name in names]
        return [path for path in map(os.path.realpath, paths) if path.lower().endswith(_PROSE)]

    def _note(self, source: RuleFile) -> None:
        first = self.sources.get(source.path, source)
        through = dict.fromkeys(first.loaded_through + source.loaded_through)
        self.sources[source.path] = replace(first, loaded_through=tuple(through))

    def _text(self, path: str) -> str | None:
        """Return a file's text, or None if it is missing, unreadable or an export."""
        if path in self.texts:
            return self.texts[path]
        # A repository can link to any file of its user's, and a key is not to be read as rules.
        is_allowed = is_within(path, self.root) or path.lower().endswith((*_PROSE, "rules"))
        text = self._read(path) if is_allowed and os.path.isfile(path) else None
        if text is None or is_generated(text):
            return None
        self.texts[path] = text
        return text

    def _read(self, path: str) -> str | None:
        name = name_of(self.root, path)
        try:
            with open(path, "rb") as file:
                data = file.read(_LONGEST_FILE + 1)
        except OSError as error:
            self.problems[path] = f"{name} cannot be read: {error.strerror}."
            return None
        if len(data) > _LONGEST_FILE:
            self.problems[path] = f"{name} is over 4 MiB, and was not read. Split it."
            return None
        text = data.decode(errors="replace")
        if "\0" in text or text.encode() != data:
            self.problems[path] = f"{name} is not UTF-8, so agents cannot read all of it. Save it as UTF-8."
        return None if "\0" in text else text


def _under(folder: str, globs: tuple[str, ...]) -> tuple[str, ...]:
    """Return the globs of a nested file from the project's root."""
    if not folder:
        return globs
    moved = [f"!{folder}/{glob[1:]}" if glob.startswith("!") else f"{folder}/{glob}" for glob in globs]
    return tuple(moved) or (f"{folder}/**",)
