"""How a tool call ended, as far as its client tells."""

PASSED, FAILED, UNKNOWN = "passed", "failed", "unknown"
