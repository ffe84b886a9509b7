"""The paths that a piece of prose names."""

import re

_EXTENSIONS = """bash c cc cfg conf cpp cs css csv dart env ex exs go gradle graphql h hpp html ini ipynb java js json
    jsonl jsx kt lock lua md mdx mjs mod php prisma proto py pyi rb rs rst scala scss sh sql sum svelte swift tf toml
    ts tsx txt vue xml yaml yml"""
_FOLDERS = "app apps bin cmd config crates docs internal lib migrations packages pkg scripts services src test tests"
_FILES = frozenset(("Makefile", "Dockerfile", "Gemfile", "Justfile", "Procfile", "CODEOWNERS"))
_PRODUCTS = frozenset(("node.js", "next.js", "vue.js", "nuxt.js", "react.js", "three.js", "d3.js", "express.js"))


def named_paths(text: str) -> list[str]:
    """Words that look like files, folders or globs; not addresses, versions, or pairs like `and/or`."""
    found = []
    for piece in text.split():
        for word in [] if "://" in piece else re.findall(r"[\w.~*/+-]+", piece):
            word = word.rstrip(".").removeprefix("./")
            if word.startswith("**") and word.endswith("**") and "/" not in (word[2:3], word[-3:-2]):
                word = word[2:-2]  # bold
            if _is_path(word, in_code=f"`{word}`" in piece):
                found.append(word)
    return list(dict.fromkeys(found))


def _is_path(word: str, *, in_code: bool) -> bool:
    folder, slash, name = word.rpartition("/")
    if not any(map(str.isalpha, word)) or word.lower() in _PRODUCTS:
        return False
    stem, dot, extension = name.rpartition(".")
    if name in _FILES or (stem and extension in _EXTENSIONS.split()):
        return True
    if dot and not stem:  # `.env` is a file; `.py` and `.NET` are not
        return extension.islower() and (extension == "env" or extension not in _EXTENSIONS.split())
    known_folder = word.startswith(".") or word.partition("/")[0] in _FOLDERS.split()
    return bool(slash and folder) and (in_code or known_folder or not name or "*" in word)
