"""The shared skills, workflows, agents and rules in the home, and which of them are protected."""

import difflib
import os
import re
from dataclasses import dataclass

from hub.errors import Invalid, Refused
from hub.home.files import names_in, read_verbatim
from hub.home.paths import Home
from hub.home.text import slugify
from hub.home.yaml_text import load_mapping

KINDS = ("skill", "workflow", "agent", "rule")
SKILLS_REGISTRY = "skills-registry.yaml"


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
        self.files = {asset: file for asset, file in _asset_files(home) if os.path.exists(home.path(file))}
        self.protected = _protected(home)
        self.protected_paths = {
            os.path.realpath(home.path(self.files[asset])) for asset in self.protected if asset in self.files
        }

    def named(self, slug: str, kind: str | None = None) -> Asset:
        """The asset that a capture means. Whatever was typed, its slug is safe as one part of a path."""
        kind = kind if kind in KINDS else None
        if not (wanted := slugify(slug)):
            return Asset(kind, GENERAL.slug) if kind else GENERAL
        known = [asset for asset in (*self.files, *self.protected) if slugify(asset.slug) == wanted]
        for candidate in [kind] if kind else KINDS:
            if found := next((asset for asset in known if asset.kind == candidate), None):
                return found
        return Asset(kind or ("rule" if wanted == GENERAL.slug else "skill"), wanted)

    def exists(self, asset: Asset) -> bool:
        return asset in self.files or asset in self.protected

    def nearest(self, asset: Asset) -> Asset | None:
        """For an asset that does not exist, the one that may have been meant."""
        known = {other.slug: other for other in (*self.protected, *self.files)}
        near = [] if self.exists(asset) else difflib.get_close_matches(asset.slug, known, n=1, cutoff=0.75)
        return known[near[0]] if near else None

    def lesson_file(self, asset: Asset) -> str:
        """Where its lessons go, relative to the home: the asset itself, or its overlay if it is protected."""
        if asset in self.protected:
            return f"learnings/shared/{slugify(asset.slug)}/OVERLAY.md"
        default = f"skills/{asset.slug}/SKILL.md" if asset.kind == "skill" else f"{asset.kind}s/{asset.slug}.md"
        return self.files.get(asset, default)

    def opening(self, asset: Asset) -> str:
        """What a new file for its lessons starts with: enough to be valid."""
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
    """The skills registry with `slug` among the personal skills. The rest of the text is left as it is."""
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
    return re.sub(r"^personal:(?=\r?$)(?!\r?\n *- )", "personal: []", rest, flags=re.MULTILINE) if removed else rest


def _asset_files(home: Home) -> list[tuple[Asset, str]]:
    found = [(Asset("skill", name), f"skills/{name}/SKILL.md") for name in names_in(home.path("skills"))]
    for kind in KINDS[1:]:
        for name in names_in(home.path(f"{kind}s")):
            slug, extension = os.path.splitext(name)
            if extension.lower() in (".md", ".mdc"):
                found.append((Asset(kind, slug), f"{kind}s/{name}"))
    return [(asset, file) for asset, file in found if not asset.slug.startswith((".", "_"))]


def _protected(home: Home) -> list[Asset]:
    file = home.path("core", "registry.yaml")
    try:
        lists = load_mapping(read_verbatim(file) or "").get("protected") or {}
        if not isinstance(lists, dict):
            raise Invalid("broken_yaml", "`protected` must hold a list for each kind of asset.", "Mend the file.")
    except Invalid as error:  # without it there is no telling what may be written
        raise Refused("broken_file", f"{file}: {error.cause}", error.remedy) from None
    slugs = {kind: lists.get(f"{kind}s") or [] for kind in KINDS}
    return [
        Asset(kind, slug)
        for kind, listed in slugs.items()
        for slug in ([listed] if isinstance(listed, str) else listed)
        if isinstance(slug, str)
    ]
