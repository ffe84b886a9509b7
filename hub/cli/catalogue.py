"""Every command, in the order of `chain --help`."""

GROUPS = {
    "Every day": {
        "start": "Set up this repository and review what its past sessions teach",
        "note": "Record a mistake and get its rule at once",
        "capture": "Queue a lesson for later review",
        "review": "Decide on what waits, in the terminal",
        "search": "Find a learning",
        "hub": "Open the review pages and run the schedule",
    },
    "Set up": {
        "init": "Create the home",
        "memory": "Link the current project",
        "setup": "Connect Claude Code, Codex, Gemini CLI and Pi",
        "config": "Read or change a setting",
        "model": "Fetch the embedding model",
        "source": "Read another tool's knowledge base",
        "import": "Take over pi-learnings records",
        "completion": "Print the shell completion script",
    },
    "Review by script": {
        "status": "Show what waits",
        "inbox": "List the captures that wait",
        "scan": "Find lessons in agents' transcripts",
        "reflect": "Distill the inbox into a draft",
        "proposals": "List proposals",
        "show": "Show a proposal or a learning",
        "edit": "Change a proposal",
        "draft": "Reword a proposal with the configured model",
        "replay": "Try a scope on your past sessions",
        "merge": "Make a proposal evidence for a related one",
        "split": "Take apart captures that were grouped as one lesson",
        "approve": "Approve proposals",
        "reject": "Reject a proposal",
        "reopen": "Bring a decided proposal back",
        "apply": "Write approved proposals",
        "undo": "Take back what a proposal wrote",
    },
    "Knowledge": {
        "learnings": "List learnings",
        "graph": "Show what an entity is connected to",
        "vote": "Say that a learning helped",
        "mute": "Lift a learning on this machine for a while",
        "retire": "Take a learning out of use",
        "stats": "Show whether learnings help",
        "audit": "Find stale, repeated and unused learnings",
    },
    "For agents": {
        "recall": "Print the learnings that apply here",
        "hook": "Answer a client's hook",
        "mcp": "Serve the MCP tools",
    },
    "Team": {
        "token": "Create, list and revoke access tokens",
        "remote": "Choose the team hub and what to share",
        "sync": "Send captures and fetch the team's learnings",
        "database": "Move a SQLite hub to PostgreSQL",
    },
    "Upkeep": {
        "doctor": "Check the set-up and say how to mend it",
        "validate": "Check assets and notes",
        "reindex": "Rebuild the search index",
        "backup": "Save the hub to one file",
        "restore": "Bring a backup back",
    },
}

COMMANDS = {name: purpose for group in GROUPS.values() for name, purpose in group.items()}


def overview() -> str:
    lines = ["Correct a coding agent once: capture the lesson, review it, and have it delivered when it applies."]
    for title, group in GROUPS.items():
        lines += ["", f"{title}:", *(f"  {name:<12}{purpose}" for name, purpose in group.items())]
    lines += ["", "Example:", '  chain capture --event correction --summary "Use pnpm, never npm"', "  chain review"]
    return "\n".join(lines)
