// Connects OpenCode to Chain: its events go to `chain hook opencode`, and the replies are carried out here.
// It imports no package, and OpenCode calls every export as a plugin, so there is only one.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";

const CHAIN = { "program": ["chain"], "home": null };
const HOOK_TIMEOUT_MS = 5000;
const TOAST_MS = 20000;
const HEADLESS = process.argv.slice(2).includes("run");
const CANNOT_START = "Chain could not start, so no rule is in force. Install it again if need be, then run: chain setup";

/** Resolves to the reply, or to null if Chain did not run. It never rejects: OpenCode would fail the tool. */
function runHook(payload) {
  const [program, ...first] = CHAIN.program;
  const argv = [...first, "hook", "opencode", ...(CHAIN.home ? ["--chain-home", CHAIN.home] : [])];
  return new Promise((resolve, reject) => {
    const options = { timeout: HOOK_TIMEOUT_MS, killSignal: "SIGKILL" };
    const child = execFile(program, argv, options, (error, stdout) => (error ? reject(error) : resolve(stdout)));
    child.stdin?.on("error", () => {}).end(JSON.stringify(payload));
  })
    .then((stdout) => JSON.parse(stdout || "{}") ?? {})
    .catch((error) => (error.killed ? {} : null));
}

/** Makes a hook that does no harm if OpenCode calls it with something unforeseen. */
const harmless =
  (hook) =>
  async (...given) => {
    try {
      return await hook(...given);
    } catch {
      return undefined;
    }
  };

const joined = (texts, between) => texts.filter(Boolean).join(between);
const toolFields = (input, args) => ({ tool_name: input.tool, tool_use_id: input.callID, tool_input: args });

export const Chain = async ({ client, directory }) => {
  const sessions = new Map();
  let finishing; // OpenCode does not wait for the handler of an event, so `dispose` does

  /** What is kept of a session. A subagent's is a session of its own to OpenCode, and part of its parent's to Chain. */
  function sessionOf(id) {
    if (!sessions.has(id)) sessions.set(id, { id, identity: identify(id) });
    return sessions.get(id);
  }

  async function identify(id) {
    const found = await harmless(() => client.session.get({ path: { id } }))();
    const parent = found?.data?.parentID;
    if (!parent) return { session_id: id };
    return { session_id: (await sessionOf(parent).identity).session_id, agent_id: id };
  }

  async function send(session, name, fields = {}) {
    await session.compacted;
    return runHook({ hook_event_name: name, cwd: directory, ...(await session.identity), ...fields });
  }

  async function tell(message) {
    if (!message) return;
    if (HEADLESS) console.error(message); // stdout is for the model's answer
    else await harmless(() => client.tui.showToast({ body: { message, variant: "info", duration: TOAST_MS } }))();
  }

  async function onPrompt(input, { message, parts }) {
    const session = sessionOf(input.sessionID);
    const replies = [];
    if (!session.lastPrompt) replies.push((await send(session, "session.start")) ?? { notice: CANNOT_START });
    session.lastPrompt = message;
    const typed = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text);
    replies.push((await send(session, "chat.message", { prompt: typed.join("\n") })) ?? {});
    const text = joined(replies.map((reply) => reply.context), "\n\n");
    // A synthetic part is saved with the message and sent to the model, but not shown. Parts are sorted by id.
    const id = `${parts.at(-1)?.id ?? message.id.replace("msg", "prt")}chain`;
    if (text) parts.push({ id, sessionID: session.id, messageID: message.id, type: "text", synthetic: true, text });
    await tell(joined(replies.map((reply) => reply.notice), "\n"));
  }

  async function beforeTool(input, output) {
    const session = sessionOf(input.sessionID);
    const fields = { ...toolFields(input, output.args), reply_id: session.replyId };
    return (await send(session, "tool.execute.before", fields))?.deny;
  }

  async function afterTool(input, output) {
    const exit = output?.metadata?.exit; // null if the command was stopped
    const fields = { ...toolFields(input, input.args), is_error: exit !== undefined && exit !== 0 };
    const { context, notice } = (await send(sessionOf(input.sessionID), "tool.execute.after", fields)) ?? {};
    await tell(notice);
    if (!context) return;
    if (Array.isArray(output.content)) output.content.push({ type: "text", text: context }); // an MCP tool's
    else output.output += `\n\n${context}`;
  }

  /** OpenCode has no way to refuse a finish, so the refusal is the next prompt. */
  async function onIdle(session) {
    const { hasFinished, wasHeld, lastPrompt } = session;
    session.hasFinished = session.wasHeld = false;
    if (!hasFinished || (await session.identity).agent_id) return;
    const fields = { stop_hook_active: Boolean(wasHeld), headless: HEADLESS };
    const { hold, notice } = (await send(session, "session.idle", fields)) ?? {};
    await tell(notice);
    if (!hold) return;
    session.wasHeld = true;
    const { agent, model } = lastPrompt ?? {};
    const body = { agent, model, variant: model?.variant, parts: [{ type: "text", text: hold }] };
    await client.session.promptAsync({ path: { id: session.id }, body });
  }

  function onEvent({ event: { type, properties } }) {
    if (type === "message.updated" && properties.info.role === "assistant") {
      // It is idle too when the user has stopped it, or the model has failed.
      const { sessionID, finish, error, summary } = properties.info;
      sessionOf(sessionID).hasFinished = finish === "stop" && !error && !summary;
    } else if (type === "session.idle") {
      finishing = Promise.all([finishing, harmless(onIdle)(sessionOf(properties.sessionID))]).then(() => {});
    } else if (type === "session.compacted") {
      const session = sessionOf(properties.sessionID);
      session.compacted = send(session, type);
    } else if (type === "session.deleted") {
      sessions.delete(properties.info.id);
    }
  }

  return {
    event: harmless(onEvent),
    dispose: async () => finishing,
    "chat.message": harmless(onPrompt),
    "chat.params": harmless(({ sessionID, agent }) => {
      // One request gets one reply, whose calls were all written before any was refused.
      if (agent !== "title") sessionOf(sessionID).replyId = randomUUID();
    }),
    "tool.execute.before": async (input, output) => {
      const refusal = await harmless(beforeTool)(input, output);
      if (refusal) throw new Error(refusal);
    },
    "tool.execute.after": harmless(afterTool),
    "command.execute.before": harmless(({ command }, { parts }) => {
      // Else a scan would take the command's prompt for the user's own words.
      for (const part of parts) if (part.type === "text") part.metadata = { ...part.metadata, command };
    }),
    "shell.env": harmless(async ({ sessionID }, { env }) => {
      if (sessionID) env.OPENCODE_SESSION_ID = (await sessionOf(sessionID).identity).session_id;
    }),
  };
};
