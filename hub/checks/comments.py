"""Which lines of a file are comments, by its type. A line with code and a comment is code."""

_C = ("//", "/*")
# How comments start, for each group of endings. A name with no ending, such as `Makefile`, has `#`.
_MARKS = {
    "c h cc cpp cxx hpp m mm cs go rs java kt kts scala groovy gradle swift dart js jsx mjs cjs ts tsx mts cts proto"
    " scss sass less sol zig prisma jsonc json5 fs": (*_C, "{/*"),
    "py pyi rb rake gemspec sh bash zsh fish pl pm r jl ex exs cr nim yml yaml toml env conf mk cmake nix graphql"
    " dockerfile gitignore properties bzl bazel feature": ("#",),
    "php tf tfvars hcl": (*_C, "#"),
    "ps1 psm1": ("#", "<#"),
    "sql": ("--", "/*"),
    "lua hs elm": ("--",),
    "css": ("/*",),
    "html htm xml svg md mdx csproj xaml plist": ("<!--",),
    "vue svelte astro": (*_C, "<!--"),
    "erb ejs": ("<%#", "<!--"),
    "j2 jinja jinja2 twig njk": ("{#", "<!--"),
    "ini cfg": ("#", ";"),
    "clj cljs el lisp scm": (";",),
    "tex erl": ("%",),
}
_CLOSERS = {"/*": "*/", "{/*": "*/}", "<!--": "-->", "<#": "#>", "<%#": "%>", "{#": "#}"}


def comment_lines(path: str, lines: list[str]) -> set[int]:
    """Return the indexes of the lines that hold nothing but a comment."""
    marks = _marks_of(path)
    found = set()
    closer = ""  # of the open block
    for index, line in enumerate(lines):
        text = line.strip()
        mark = next((mark for mark in marks if text.startswith(mark)), "")
        if closer or mark in _CLOSERS:
            closer = closer or _CLOSERS[mark]
            _, closed, rest = text.partition(closer.removesuffix("}") if closer == "*/}" else closer)
            closer = "" if closed else closer
            is_comment = not rest.strip("} ")
        else:
            is_comment = _is_line_comment(text, mark, marks)
        if is_comment:
            found.add(index)
    return found


def _is_line_comment(text: str, mark: str, marks: tuple[str, ...]) -> bool:
    if "/*" in marks and text.startswith("* "):  # a block's middle, in an excerpt that lacks its start
        return not text.endswith(("{", ";"))
    is_attribute = "//" in marks and text.startswith("#[")
    return bool(mark) and not text.startswith("#!") and not is_attribute


def _marks_of(path: str) -> tuple[str, ...]:
    name = path.rpartition("/")[2].lower()
    if "." not in name or name.startswith((".env", "dockerfile")):
        return ("#",)
    ending = name.rpartition(".")[2]
    return next((marks for endings, marks in _MARKS.items() if ending in endings.split()), ())
