"""Reading the training examples. It needs none of the libraries that fitting does."""

from pathlib import Path

DATA = Path(__file__).with_name("data")


def read_lines(path: Path) -> list[str]:
    """The examples in a file, one a line. Blank lines and those that start with `# ` are skipped."""
    lines = path.read_text(encoding="utf-8").split("\n")
    return [line.strip() for line in lines if line.strip() and not line.startswith("# ")]
