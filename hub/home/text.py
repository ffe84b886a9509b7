"""The few ways in which Chain compares and shows users' text."""

from hub.home.light import re


def is_text_list(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def one_line(text: str) -> str:
    return " ".join(text.split())


def folded(text: str) -> str:
    """Return what two spellings of the same words have in common: NFC, case-folded, spaces collapsed."""
    if not text.isascii():
        import unicodedata  # a shared library, which `capture` and the hooks can mostly do without

        text = unicodedata.normalize("NFC", text)
    return one_line(text.casefold())


def name_key(name: str) -> str:
    """Return a name with letter case and punctuation set aside: `grocery-pal` is `GroceryPal`."""
    return "".join(filter(str.isalnum, folded(name))) or name


def slugify(text: str) -> str:
    """Return lower-case letters and digits joined by dashes: safe as one part of a path. May be empty."""
    return re.sub(r"[\W_]+", "-", folded(text))[:60].strip("-")


def composed(text: str) -> str:
    """Return the text in Unicode's composed form, so that both spellings of `café` are one."""
    if text.isascii():
        return text
    import unicodedata

    return unicodedata.normalize("NFC", text)


def storable(text: str) -> str:
    """Replace NUL and lone surrogates, which UTF-8 files and PostgreSQL refuse."""
    if text.isascii() and "\0" not in text:
        return text
    return re.sub("[\0\ud800-\udfff]", "\ufffd", text)


def printable(text: str) -> str:
    """Spell out control and direction characters, so that they do nothing to a terminal."""
    if text.replace("\n", "").isprintable():
        return text
    acting = "[\0-\x08\x0b-\x1f\x7f-\x9f\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f]"
    return re.sub(acting, lambda match: match[0].encode("unicode_escape").decode(), text.replace("\r\n", "\n"))


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
