"""How a check and its proof look in the terminal."""

from hub.home.text import one_line, shorten
from hub.pipeline.review.check_words import ShownCheck

_LONGEST_EXAMPLE = 160


def check_lines(shown: ShownCheck | None) -> list[str]:
    if shown is None:
        return []
    lines = [*shown.sentences, f"Level {shown.level}. {shown.effect}", shown.proof, shown.doubt]
    if shown.mistake:
        lines.append(f"  the mistake: {_excerpt(shown.mistake)}")
    for example in shown.examples:
        day = (example.get("when") or "")[:10]
        origin = f"{day} {example['where']}".strip()
        lines.append(f"  {origin}: {_excerpt(example['what'])}")
    return [line for line in lines if line]


def _excerpt(text: str) -> str:
    return shorten(one_line(text), _LONGEST_EXAMPLE)
