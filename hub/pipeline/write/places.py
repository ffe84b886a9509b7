"""Finding a place in a file again, by the text that stood around it."""

import re
from dataclasses import dataclass

from hub.knowledge.bullets import in_line_ends_of

_REACH = 200  # characters. Fewer than that on one side means that the file starts or ends there
_LINE_END = r"\r\n|\r|\n"


@dataclass(frozen=True)
class Surroundings:
    above: str
    below: str

    @classmethod
    def of(cls, text: str, start: int, end: int) -> "Surroundings":
        return cls(text[max(start - _REACH, 0) : start], text[end : end + _REACH])

    def exactly(self, text: str, between: str = "") -> int | None:
        """Return the place if both sides are as they were, with just `between` between them."""
        opening = r"\A" if len(self.above) < _REACH else ""
        closing = r"\Z" if len(self.below) < _REACH - len("\r\n") else ""
        found = re.search(opening + re.escape(self.above + between + self.below) + closing, text)
        return found.start() + len(self.above) if found else None

    def near(self, text: str) -> int | None:
        """Return the start of a line that follows as much of the text above as is left, or else precedes that below."""
        above = in_line_ends_of(text, self.above)
        above = above[: max(above.rfind("\n"), above.rfind("\r")) + 1]
        for start in (0, *(end.end() for end in re.finditer(_LINE_END, above))):
            if above[start:].strip() and text.count(above[start:]) == 1:
                return text.index(above[start:]) + len(above[start:])
        following = next((line for line in re.split(_LINE_END, self.below) if line.strip()), None)
        if following is None:
            return None
        found = list(re.finditer(rf"(?<![^\r\n\ufeff]){re.escape(following)}", text))
        return found[0].start() if len(found) == 1 else None
