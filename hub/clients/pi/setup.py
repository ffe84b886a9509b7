"""How Pi is connected. The extension brings the slash commands too."""

from pathlib import Path

from hub.clients.setup import Setup


def describe(folder: Path) -> Setup:
    return Setup(
        name="pi",
        hooks_file=folder / "extensions" / "chain.js",
        plugin=Path(__file__).with_name("extension.js"),
        mcp_file=folder / "mcp.json",
        mcp_options={"exposure": "direct"},  # else the tools are reached only through a script
    )
