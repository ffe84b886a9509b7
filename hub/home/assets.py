"""The shared skills, workflows, agents and rules in the home, and which of them are protected."""

import difflib
import os
import re
from dataclasses import dataclass

from hub.errors import Invalid, Refused
from hub.home import layout
from hub.home.files import names_in, read_verbatim
from hub.home.paths import Home
from hub.home.text import slugify
from hub.home.yaml_text import load_mapping

_FOLDERS = {"skill": layout.SKILLS, "workflow": layout.WORKFLOWS, "agent": layout.AGENTS, "rule": layout.RULES}
KINDS = tuple(_FOLDERS)


@dataclass(frozen=True)
class Asset:
    kind: str
    slug: str

    def __str__(self) -> str:
        return f"{self.kind}/{self.slug}"

    @classmethod
    def parse(cls, text: str) -> "Asset":
        kind, _, slug = text.partition("/")
        return cls(kind, slug)


GENERAL = Asset("rule", "general")


class Assets:
    """The home's assets as they are now."""

    def __init__(self, home: Home) -> None:
        self.files = _asset_files(home)
        self.protected = _protected(home)
        protected_files = [self.files[asset] for asset in self.protected if asset in self.files]
        self.protected_paths = {os.path.realpath(home.path(file)) for file in protected_files}

    def named(self, slug: str, kind: str | None = None) -> Asset:
        """Return the asset that a capture means. Whatever was typed, its slug is safe as one part of a path."""
        wanted = slugify(slug)
        if kind not in KINDS:
            kind = None
        if not wanted:
            return Asset(kind or GENERAL.kind, GENERAL.slug)
        namesakes = [asset for asset in (*self.files, *self.protected) if slugify(asset.slug) == wanted]
        if kind:
            return next((asset for asset in namesakes if asset.kind == kind), Asset(kind, wanted))
        if namesakes:
            return min(namesakes, key=lambda asset: KINDS.index(asset.kind))
        return GENERAL if wanted == GENERAL.slug else Asset("skill", wanted)

    def exists(self, asset: Asset) -> bool:
        return asset in self.files or asset in self.protected

    def nearest(self, asset: Asset) -> Asset | None:
        """Return the asset that may have been meant by one that does not exist."""
        if self.exists(asset):
            return None
        known = {other.slug: other for other in (*self.protected, *self.files)}
        near = difflib.get_close_matches(asset.slug, known, n=1, cutoff=0.75)
        return known[near[0]] if near else None

    def lesson_file(self, asset: Asset) -> str:
        """Return where its lessons go, relative to the home: its own file, or its overlay if it is protected."""
        if asset in self.protected:
            return f"{layout.OVERLAYS.relative()}/{slugify(asset.slug)}/OVERLAY.md"
        name = f"{asset.slug}/SKILL.md" if asset.kind == "skill" else f"{asset.slug}.md"
        return self.files.get(asset, f"{_FOLDERS[asset.kind].relative()}/{name}")

    def opening(self, asset: Asset) -> str:
        """Return the least text that makes a new file for its lessons valid."""
        title = asset.slug.replace("-", " ").capitalize()
        if asset in self.protected:
            return f"# Overlay for {asset.slug}\n"
        if asset.kind == "rule":
            return f"# {title}\n"
        about = f'description: "Reviewed lessons about {asset.slug}. Use when the task concerns {title.lower()}."'
        if asset.kind == "workflow":
            return f"---\n{about}\nversion: 1\n---\n\n# {title}\n"
        return f'---\nname: "{asset.slug}"\n{about}\n---\n\n# {title}\n'


def with_skill(registry: str, slug: str) -> str:
    """Add `slug` to the personal skills in the registry's text, and leave the rest as it is."""
    if re.search(rf"[\s\[,]{re.escape(slug)}(?=[\s\],]|\Z)", registry):
        return registry
    if empty := re.search(r"^personal: \[\](?=\r?$)", registry, re.MULTILINE):
        eol = "\r\n" if registry.startswith("\r", empty.end()) else "\n"
        return f"{registry[: empty.start()]}personal:{eol}  - {slug}{registry[empty.end() :]}"
    if block := re.search(r"^personal:[ \t]*\r?\n(?:( *)- .*\n)+", registry, re.MULTILINE):
        eol = "\r\n" if block[0].endswith("\r\n") else "\n"
        return f"{registry[: block.end()]}{block[1]}- {slug}{eol}{registry[block.end() :]}"
    return registry  # another layout is the user's to extend; `validate` points out the unlisted skill


def without_skill(registry: str, slug: str) -> str:
    rest, removed = re.subn(rf"\r?\n *- {re.escape(slug)}(?=\r?$)", "", registry, count=1, flags=re.MULTILINE)
    if not removed:
        return registry
    return re.sub(r"^personal:(?=\r?$)(?!\r?\n *- )", "personal: []", rest, flags=re.MULTILINE)


def _asset_files(home: Home) -> dict[Asset, str]:
    files = {}
    for kind, folder in _FOLDERS.items():
        for name in names_in(folder.path(home)):
            file = f"{folder.relative()}/{name}"
            slug, extension = os.path.splitext(name)
            if kind == "skill":
                slug = name
                file += "/SKILL.md"
            elif extension.lower() not in (".md", ".mdc"):
                continue
            if not slug.startswith((".", "_")) and os.path.exists(home.path(file)):
                files[Asset(kind, slug)] = file
    return files


def _protected(home: Home) -> list[Asset]:
    file = layout.PROTECTED_REGISTRY.path(home)
    try:
        lists = load_mapping(read_verbatim(file) or "").get("protected") or {}
        if not isinstance(lists, dict):
            raise Invalid("broken_yaml", "`protected` must hold a list for each kind of asset.", "Mend the file.")
    except Invalid as error:  # without it there is no telling what may be written
        raise Refused("broken_file", f"{file}: {error.cause}", error.remedy) from None
    protected: list[Asset] = []
    for kind in KINDS:
        slugs = lists.get(f"{kind}s") or []
        if isinstance(slugs, str):
            slugs = [slugs]
        protected.extend(Asset(kind, slug) for slug in slugs if isinstance(slug, str))
    return protected
