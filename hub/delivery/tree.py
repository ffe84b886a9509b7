"""What git knows of a checkout: which files and words it has, and which files it has lost."""

import os
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from hub.clients.registry import instruction_names
from hub.home.git import ask_git
from hub.matching.globs import clean_glob, clean_path, glob_regex, spellings

_COMMITS_READ = 1000
_WORDS_A_SEARCH = 400
_MOST_WITNESS_BYTES = 4 * 1024 * 1024
# These speak of the code, and would keep a symbol alive by naming it.
_NOT_CODE = (".chain-hub/**", ".orbit/learnings/**", "**/CHANGELOG*", *(f"**/{name}" for name in instruction_names()))


class Paths:
    """File names, arranged so that a glob is tried only on those that have its plain part."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = sorted(name if name.isascii() else unicodedata.normalize("NFC", name) for name in names)

    def __len__(self) -> int:
        return len(self._names)

    def __contains__(self, name: str) -> bool:
        at = bisect_left(self._names, name)
        return self._names[at : at + 1] == [name]

    def has(self, glob: str) -> bool:
        return any(self.matching(glob))

    def matching(self, glob: str) -> Iterator[str]:
        matches = re.compile(glob_regex(glob)).match
        found = set()
        for spelling in spellings(clean_glob(glob)):
            for name in filter(matches, self._candidates(spelling)):
                if name not in found:
                    found.add(name)
                    yield name

    def at_most(self, glob: str) -> int:
        """Return a quick upper bound on how many names match."""
        return sum(map(self._count_candidates, spellings(clean_glob(glob))))

    def _candidates(self, spelling: str) -> Iterator[str]:
        if start := _plain_start(spelling):
            return map(self._names.__getitem__, self._starting(start))
        return self._holding(_needle(spelling))

    def _count_candidates(self, spelling: str) -> int:
        if start := _plain_start(spelling):
            return len(self._starting(start))
        return self._text.count(_needle(spelling) or "\0")

    def _starting(self, start: str) -> range:
        return range(bisect_left(self._names, start), bisect_left(self._names, start + "\U0010ffff"))

    def _holding(self, needle: str) -> Iterator[str]:
        """Yield the names that contain `needle`. Searching one long text is far quicker than trying each name."""
        text = self._text
        at = text.find(needle)
        while 0 <= at < len(text):
            start = text.rfind("\0", 0, at) + 1
            end = text.index("\0", at)
            yield text[start:end]
            at = text.find(needle, end + 1)

    @cached_property
    def _text(self) -> str:
        return "\0".join([*self._names, ""])


class Tree:
    """One checkout as it is now. Get it from `read_tree`."""

    def __init__(self, root: str, entries: list[str], note_folders: Iterable[str]) -> None:
        self.root = root
        self._listings: dict[str, Paths] = {}
        self._deleted = {entry[2:] for entry in entries if entry[0] == "R"}
        self._is_sparse = any(entry[0] == "S" for entry in entries)
        names = (entry[2:] for entry in entries)
        self.files = Paths(name.removesuffix("/") for name in names if name not in self._deleted)
        not_code = list(_NOT_CODE)
        for folder in note_folders:
            if folder.startswith(root + os.sep):
                not_code.append(f"{folder.removeprefix(root + os.sep)}/**/*.md")
        self._code = [f":(exclude,glob){glob}" for glob in not_code]

    def ask(self, *args: str, stdin: str = "") -> str | None:
        """Run git and return its output, or None if it failed. A partial clone fetches nothing for our sake."""
        return ask_git(self.root, "-c", "protocol.allow=never", *args, stdin=stdin, or_nothing=True)

    def dead(self, globs: Iterable[str]) -> set[str]:
        """Return the globs that match nothing, unless git cannot see there: ignored files, submodules, links."""
        dead = [glob for glob in set(globs) if not self.files.has(glob) and not self._is_out_of_sight(glob)]
        if not dead:
            return set()
        samples = {glob: "./" + re.sub(r"[*?]+", "x", spellings(clean_glob(glob))[0]) for glob in dead}
        asked = "".join(f"{sample}\0" for sample in samples.values())
        answer = self.ask("check-ignore", "--no-index", "-z", "--stdin", stdin=asked) or ""
        ignored = set(answer.split("\0"))
        return {glob for glob in dead if samples[glob] not in ignored}

    def find_words(self, words: Iterable[str], witnesses: dict[str, str]) -> dict[str, str] | None:
        """Find a file for each word that the code has; None if git failed. `witnesses` is an earlier answer."""
        words = sorted(set(words))
        found = {word: witnesses[word] for word in words if word in witnesses and self._says(witnesses[word], word)}
        places = [["--untracked"]]
        if self._is_sparse or ".gitmodules" in self.files:
            places.append(["--cached", "--recurse-submodules"])
        for where in places:
            more = self.search([word for word in words if word not in found], where)
            if more is None:
                return None
            found |= more
        return found

    def search(self, words: Sequence[str], where: Sequence[str]) -> dict[str, str] | None:
        """Find a file for each word; None if git failed. `where` is options of `git grep`, or a commit."""
        grep = ("grep", "-I", "-o", "-z", "--no-color", "--no-line-number", "--no-column")
        rest = ("-f", "-", *where, "--", *self._code)
        found: dict[str, str] = {}
        for start in range(0, len(words), _WORDS_A_SEARCH):
            some = words[start : start + _WORDS_A_SEARCH]
            # Git tries fixed strings one by one, so one expression is far quicker where it was built with PCRE.
            answer = self.ask(*grep, "-P", *rest, stdin=rf"(?<!\w)(?:{'|'.join(some)})(?!\w)")
            if answer is None:
                answer = self.ask(*grep, "-F", "-w", *rest, stdin="\n".join(some))
            if answer is None:
                return None
            found |= {word: file for file, word in re.findall("([^\0]*)\0(.*)\n", answer)}
        return found

    def once_said(self, word: str) -> bool:
        """Return whether the recent history of this branch had the word."""
        oldest = (self.ask("rev-list", "-1", f"--skip={_COMMITS_READ}", "HEAD") or "").split()
        span = ("HEAD", *(f"^{commit}" for commit in oldest))
        return bool(self.ask("log", "-1", "--format=%h", "--no-textconv", f"-S{word}", *span, "--", *self._code))

    def when_it_had(self, lost_file: str) -> Paths:
        """Return the files of the last commit that had one which is now lost."""
        commit = "HEAD"
        if self.ask("cat-file", "-t", f"HEAD:{lost_file}") is None:
            last = self.ask("--literal-pathspecs", "rev-list", "-1", "HEAD", "--", lost_file) or ""
            commit = f"{last.strip()}^"
        return self.files_of(commit)

    def files_of(self, commit: str) -> Paths:
        if commit not in self._listings:
            listing = self.ask("ls-tree", "-r", "-z", "--name-only", commit) or ""
            self._listings[commit] = Paths(listing.split("\0")[:-1])
        return self._listings[commit]

    @cached_property
    def lost(self) -> Paths:
        """The files that this branch has deleted or renamed."""
        return Paths({*self._deleted, *self._changes("--no-renames", "--name-only", "--diff-filter=D")})

    @cached_property
    def moved(self) -> dict[str, str]:
        """The present name of each file that was renamed, however often, by its old one."""
        fields = self._changes("-M", "--name-status", "--diff-filter=R")
        moved: dict[str, str] = {}
        for old, new in zip(map(clean_path, fields[1::3]), map(clean_path, fields[2::3]), strict=False):
            moved.setdefault(old, new if new in self.files else moved.get(new, new))
        return {old: new for old, new in moved.items() if new in self.files and old not in self.files}

    def _changes(self, *options: str) -> list[str]:
        """Return git's fields for the changed files, newest first, starting with what is not committed."""
        rest = ("-z", *options, "HEAD", "--")
        uncommitted = self.ask("diff-index", *rest) or ""
        committed = self.ask("log", f"-{_COMMITS_READ}", "--format=", "--no-show-signature", *rest) or ""
        return list(filter(None, f"{uncommitted}\0{committed}".split("\0")))

    def _is_out_of_sight(self, glob: str) -> bool:
        segments = clean_glob(glob).split("/")
        if glob.startswith("~") or ".." in segments or (os.path.isabs(glob) and os.path.exists(_plain_start(glob))):
            return True
        folders = ("/".join(segments[:length]) for length in range(1, len(segments)))
        return any(folder in self.files and os.path.isdir(os.path.join(self.root, folder)) for folder in folders)

    def _says(self, file: str, word: str) -> bool:
        path = os.path.join(self.root, file)
        try:
            if file not in self.files or not os.path.isfile(path):
                return False
            with open(path, "rb") as opened:
                text = opened.read(_MOST_WITNESS_BYTES)
        except OSError:
            return False
        # The word leads the pattern, so that the search can skip ahead to it.
        plain = re.escape(word.encode())
        return re.search(rb"%b(?<!\w%b)(?!\w)" % (plain, plain), text) is not None


def read_tree(root: str, note_folders: Iterable[str] = ()) -> Tree | None:
    """Read a checkout. Return None if the folder is gone, or is not the top of a repository."""
    if not os.path.exists(os.path.join(root, ".git")):
        return None
    listed = ask_git(root, "ls-files", "-z", "-t", "--cached", "--deleted", "--others", "--exclude-standard")
    return None if listed is None else Tree(root, listed.split("\0")[:-1], note_folders)


def _plain_start(glob: str) -> str:
    return re.split(r"/\*\*|[*?]", glob, maxsplit=1)[0]


def _needle(glob: str) -> str:
    """Return the longest run of plain characters. A name without it cannot match."""
    return max((run.strip("/") for run in re.split("[*?]", glob)), key=len)
