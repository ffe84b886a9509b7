import difflib

from hypothesis import given
from hypothesis import strategies as st

from hub.server.diffs import split_diff

TRICKY = ["-- a/x", "++ b/x", "@@ -1 +1 @@", "", "\\ No newline", "- rule", "a\u2028b", "text"]
files = st.lists(st.sampled_from(TRICKY), max_size=12)


@given(st.lists(st.tuples(files, files), max_size=3))
def test_each_shown_line_is_at_its_number_in_its_file(pairs):
    pairs = [pair for pair in pairs if pair[0] != pair[1]]
    diff = "".join(
        f"{line}\n"
        for number, (old, new) in enumerate(pairs)
        for line in difflib.unified_diff(old, new, f"a/{number}.md", f"b/{number}.md", lineterm="")
    )
    shown = split_diff(diff)
    assert [file.path for file in shown] == [f"{number}.md" for number in range(len(pairs))]
    for file, (old, new) in zip(shown, pairs, strict=True):
        assert all((old if line.kind == "removed" else new)[line.number - 1] == line.text for line in file.lines)
        assert file.count("added") - file.count("removed") == len(new) - len(old)


def test_new_and_deleted_files_keep_their_names_and_lines():
    diff = (
        "--- /dev/null\n+++ b/my notes/one.md\n@@ -0,0 +1 @@\n+first\r\n"
        "--- /dev/null\n+++ b/two.md\n@@ -0,0 +1 @@\n+second\n\\ No newline at end of file\n"
        "--- a/old.md\n+++ /dev/null\n@@ -1 +0,0 @@\n-gone\n\\ No newline at end of file\n"
        "--- a/end.md\n+++ b/end.md\n@@ -1 +1 @@\n-last\n\\ No newline at end of file\n+last\n"
    )
    shown = [(file.path, file.is_new, [line.text for line in file.lines]) for file in split_diff(diff)]
    assert shown == [
        ("my notes/one.md", True, ["first"]),
        ("two.md", True, ["second"]),
        ("old.md", False, ["gone"]),
        ("end.md", False, ["last", "last"]),
    ]
