"""The hook's stand-in for `json` gives what `json` gives."""

import json

import pytest

from hub.home import light

VALUE = {"a": [1, -2.5, 1e30, None, True, (1, 2)], 'é\n"\\': "提交 \ud800 😀", 3: float("inf")}


@pytest.mark.parametrize("options", [{}, {"ensure_ascii": False}, {"separators": (",", ":")}, {"indent": 2}])
def test_it_writes_and_reads_the_same(options):
    text = light.json.dumps(VALUE, **options)
    assert text == json.dumps(VALUE, **options)
    assert light.json.loads(f" {text}\r\n") == json.loads(text)


def test_it_reads_bytes_with_a_byte_order_mark():
    assert light.json.loads('\ufeff["é"]'.encode()) == ["é"]


@pytest.mark.parametrize("text", ["", "{", "[1] x", '{"a": 1,}', '"\n"', "\ufeff1"])
def test_it_fails_with_the_same_error(text):
    with pytest.raises(json.JSONDecodeError) as expected:
        json.loads(text)
    with pytest.raises(json.JSONDecodeError) as found:
        light.json.loads(text)
    assert str(found.value) == str(expected.value)
