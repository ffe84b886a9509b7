"""Qwen Code as a plain model."""

from hub.clients.ask import Request, in_envelope

# Those that it offers when headless. It has no switch for all, so any other is stopped by the limit on calls.
_TOOLS = """agent cron_create cron_delete cron_list enter_worktree exit_worktree get_goal glob grep_search list_agents
    loop_wakeup read_file read_mcp_resource record_artifact report_findings send_message skill task_stop tool_call
    tool_search update_goal web_fetch"""

read_answer = in_envelope


def command(request: Request) -> list[str]:
    words = ["qwen", "--safe-mode", "--chat-recording=false", "--system-prompt=Do as the instructions say."]
    words += ["--approval-mode=default", f"--exclude-tools={','.join(_TOOLS.split())}", "--max-tool-calls=0"]
    if request.model:
        words.append(f"--model={request.model}")
    return [*words, "--output-format=json"]
