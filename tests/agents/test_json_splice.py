import json

from hypothesis import given
from hypothesis import strategies as st

from hub.agents.setup.json_splice import JsonText

texts = st.text('ab/*"\\,:]} \né', max_size=5)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=8,
)
objects = st.dictionaries(texts, values, max_size=4)
indents = st.sampled_from([None, 0, 2, "\t"])


@given(objects, indents, st.sampled_from(["\n", "\r\n", " // note, }\n"]), st.booleans())
def test_adding_then_dropping_gives_back_the_text(value, indent, eol, escaped):
    text = json.dumps(value, indent=indent, ensure_ascii=escaped).replace("\n", eol)
    settings = JsonText(text, comments=True)

    settings.append(("hooks", "Start"), {"command": "a // b"})
    settings.append(("hooks", "Start"), 2)
    assert settings.value == value | {"hooks": {"Start": [{"command": "a // b"}, 2]}}
    settings.drop(("hooks",))

    assert settings.text == text


@given(objects.filter(bool), indents, st.sampled_from(["\n", " // note\n", " /* , */\n"]), st.data())
def test_any_member_can_be_dropped_and_every_comment_around_it_stays(value, indent, eol, data):
    key = data.draw(st.sampled_from(sorted(value)))
    value[key] = 1
    text = json.dumps(value, indent=indent).replace("\n", eol)
    settings = JsonText(text, comments=True)

    settings.drop((key,))

    assert settings.value == {name: item for name, item in value.items() if name != key}
    assert settings.text.count("note") == text.count("note")
