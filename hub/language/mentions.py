"""The paths that a piece of prose names."""

import re

_EXTENSIONS = """bash c cc cfg conf cpp cs css csv dart env ex exs go gradle graphql h hpp html ini ipynb java js json
    jsonl jsx kt lock lua md mdx mjs mod php prisma proto py pyi rb rs rst scala scss sh sql sum svelte swift tf toml
    ts tsx txt vue xml yaml yml"""
_FOLDERS = "app apps bin cmd config crates docs internal lib migrations packages pkg scripts services src test tests"
_FILES = frozenset(("Makefile", "Dockerfile", "Gemfile", "Justfile", "Procfile", "CODEOWNERS"))
_PRODUCTS = frozenset(("node.js", "next.js", "vue.js", "nuxt.js", "react.js", "three.js", "d3.js", "express.js"))


def named_paths(text: str) -> list[str]:
    """Return the words that look like files, folders or globs; not addresses, versions, or pairs like `and/or`."""
    found = []
    for piece in text.split():
        if "://" in piece:
            continue
        for word in re.findall(r"[\w.~*/+-]+", piece):
            word = word.rstrip(".").removeprefix("./")
            if word.startswith("**") and word.endswith("**") and "/" not in (word[2:3], word[-3:-2]):
                word = word[2:-2]  # bold
            if _is_path(word, in_code=f"`{word}`" in piece):
                found.append(word)
    return list(dict.fromkeys(found))


def _is_path(word: str, *, in_code: bool) -> bool:
    if not any(map(str.isalpha, word)) or word.lower() in _PRODUCTS:
        return False
    folder, _, name = word.rpartition("/")
    stem, dot, extension = name.rpartition(".")
    is_known_extension = extension in _EXTENSIONS.split()
    if name in _FILES or (stem and is_known_extension):
        return True
    if dot and not stem:  # `.env` is a file; `.py` and `.NET` are not
        return extension == "env" or (extension.islower() and not is_known_extension)
    return bool(folder) and (in_code or _has_shape_of_a_folder(word))


def _has_shape_of_a_folder(word: str) -> bool:
    top = word.partition("/")[0]
    return word.startswith(".") or word.endswith("/") or "*" in word or top in _FOLDERS.split()
