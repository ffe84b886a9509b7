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
