// Connects Pi to Chain: its events go to `chain hook pi`, and /learn, /recall and /memory run `chain` for the user.
// The model cannot call a command, so only a person decides here. Its own tools come from `chain mcp`.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";

const CHAIN = { "program": ["chain"], "home": null };
const HOOK_TIMEOUT_MS = 5000;
const MOST_CHOICES = 50;
// Pi sets these for all that it starts. With them, Chain would take the user's note for an agent's.
const NOT_AN_AGENT = { PI_CODING_AGENT: undefined, AI_AGENT: undefined };

/** Resolves to {ok, stdout, stderr}; never rejects. No shell is involved, so users' text stays text. */
function chain(ctx, [command, ...args], { input = "", timeout = 0 } = {}) {
  const [program, ...first] = CHAIN.program;
  const argv = [...first, command, ...(CHAIN.home ? ["--chain-home", CHAIN.home] : []), ...args];
  const env = { ...process.env, ...NOT_AN_AGENT };
  const options = { cwd: ctx.cwd, env, timeout, killSignal: "SIGKILL", maxBuffer: 256 * 1024 * 1024 };
  return new Promise((resolve) => {
    const child = execFile(program, argv, options, (error, stdout, stderr) =>
      resolve({ ok: !error, stdout, stderr: stderr || (stdout ? "" : (error?.message ?? "")) }),
    );
    child.stdin?.on("error", () => {}).end(input);
  }).catch((error) => ({ ok: false, stdout: "", stderr: error.message }));
}

// Hooks

const CANNOT_START = "Chain could not start, so no rule is in force. Install it again if need be, then run: chain setup";

/** Any failure means "no opinion": Pi blocks the tool if a handler throws. */
async function callHook(ctx, name, fields) {
  try {
    const input = JSON.stringify({
      hook_event_name: name,
      session_id: ctx.sessionManager.getSessionId(),
      transcript_path: ctx.sessionManager.getSessionFile() ?? null,
      cwd: ctx.cwd,
      no_context_files: process.argv.includes("--no-context-files") || process.argv.includes("-nc"),
      ...fields,
    });
    const done = await chain(ctx, ["hook", "pi"], { input, timeout: HOOK_TIMEOUT_MS });
    const reply = !done.ok && name === "session_start" ? { notice: CANNOT_START } : (JSON.parse(done.stdout) ?? {});
    if (reply.notice && ctx.hasUI) ctx.ui.notify(reply.notice, "info");
    else if (reply.notice) console.error(reply.notice); // stdout is for the model's answer
    return reply;
  } catch {
    return {};
  }
}

const asMessage = (content, display = false) => ({ customType: "chain", content, display });
const toolFields = (event) => ({ tool_name: event.toolName, tool_use_id: event.toolCallId, tool_input: event.input });

function forwardEvents(pi) {
  for (const name of ["session_start", "session_compact"]) {
    pi.on(name, async (event, ctx) => {
      const { context } = await callHook(ctx, name, { reason: event.reason });
      // Without triggerTurn: false, a message sent after compaction starts an extra model turn.
      if (context) pi.sendMessage(asMessage(context), { triggerTurn: false });
    });
  }
  pi.on("before_agent_start", async (event, ctx) => {
    const { context } = await callHook(ctx, "before_agent_start", { prompt: event.prompt });
    if (context) return { message: asMessage(context) };
  });
  let replyId = ""; // the same for the calls of one reply of the model, which is what Pi calls a turn
  pi.on("turn_start", () => {
    replyId = randomUUID();
  });
  pi.on("tool_call", async (event, ctx) => {
    const { deny, ask } = await callHook(ctx, "tool_call", { ...toolFields(event), reply_id: replyId });
    if (deny) return { block: true, reason: deny };
    if (ask && !(ctx.hasUI && (await ctx.ui.confirm("Chain", ask)))) return { block: true, reason: ask };
  });
  pi.on("tool_result", async (event, ctx) => {
    const { context } = await callHook(ctx, "tool_result", { ...toolFields(event), is_error: event.isError });
    if (context) pi.sendMessage(asMessage(context), { deliverAs: "steer" });
  });
}

/** Pi does not say that a finish was refused before, so this keeps track, until the agent has settled. */
function forwardFinish(pi) {
  let wasHeld = false;
  pi.on("agent_settled", () => {
    wasHeld = false;
  });
  pi.on("agent_before_settle", async (event, ctx) => {
    if (event.outcome !== "completed") return; // the user stopped it, or the model failed
    const { hold } = await callHook(ctx, "agent_before_settle", { stop_hook_active: wasHeld });
    if (!hold) return;
    wasHeld = true;
    return { entries: [...event.entries, { type: "custom_message", ...asMessage(hold, true) }], continue: true };
  });
}

// What the commands share

/** Control and direction characters are spelt out, so that a summary can do nothing to the terminal. */
const printable = (text) =>
  text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (found) => `\\u{${found.codePointAt(0).toString(16)}}`);
const oneLine = (text) => text.replace(/\s+/g, " ").trim();
const shorten = (text, limit) => (text.length > limit ? `${text.slice(0, limit - 1)}…` : text);

function tell(ctx, text, level = "info") {
  if (ctx.hasUI) ctx.ui.notify(printable(text.trim()), level);
  else console.log(printable(text.trim()));
}

/** Runs a command and shows what it says. */
async function run(ctx, ...args) {
  const { ok, stdout, stderr } = await chain(ctx, args);
  tell(ctx, stdout + stderr, ok ? "info" : "warning");
  return ok;
}

async function fetchJson(ctx, command, ...args) {
  const { ok, stdout, stderr } = await chain(ctx, [command, "--json", ...args]);
  if (!ok) throw new Error(stderr || stdout);
  return JSON.parse(stdout);
}

/** Offers the keys of `actions`, and runs the chosen one. Escape gives undefined. */
async function menu(ctx, title, actions) {
  return actions[await ctx.ui.select(printable(title), Object.keys(actions))]?.();
}

/** The row that the user picks. Long lists come a page at a time. */
async function choose(ctx, title, rows, label, start = 0) {
  const page = rows.slice(start, start + MOST_CHOICES);
  const labels = page.map((row, at) => printable(`${start + at + 1}. ${shorten(oneLine(label(row)), 160)}`));
  const more = rows.length > start + MOST_CHOICES ? ["More…"] : [];
  const picked = await ctx.ui.select(title, [...labels, ...more]);
  return picked === "More…" ? choose(ctx, title, rows, label, start + MOST_CHOICES) : page[labels.indexOf(picked)];
}

// /learn

async function note(ctx, text) {
  text ||= ctx.hasUI ? await ctx.ui.input("What went wrong?") : "";
  if (!text?.trim()) return tell(ctx, "Nothing was captured. Use /learn note <what went wrong>.");
  const proposal = await fetchJson(ctx, "note", "--", text);
  const kept = () => tell(ctx, `Captured ${proposal.id}: ${proposal.summary}\nReview it with /learn.`);
  if (!ctx.hasUI) return kept();
  const choice = await ctx.ui.select(printable(proposal.summary), ["Review now", "Keep pending"]);
  return choice === "Review now" ? decide(ctx, proposal.id) : kept();
}

async function pick(ctx) {
  const session = ctx.sessionManager.getSessionFile();
  const findings = session && existsSync(session) ? await fetchJson(ctx, "scan", "--dry-run", session) : [];
  if (!findings.length) return tell(ctx, "No turn of this session seems to hold a lesson. Try /learn note.");
  if (!ctx.hasUI) return run(ctx, "scan", "--dry-run", session);
  const picked = new Set();
  const done = {};
  const label = (row) =>
    row === done ? `Capture the ${picked.size} marked` : `[${picked.has(row) ? "x" : " "}] ${row.text} (${row.reason})`;
  for (;;) {
    const row = await choose(ctx, "Mark the turns to learn from", picked.size ? [done, ...findings] : findings, label);
    if (!row) return;
    if (row === done) break;
    if (!picked.delete(row)) picked.add(row);
  }
  await fetchJson(ctx, "scan", session, "--pick", ...[...picked].map((row) => row.id));
  return review(ctx);
}

async function pending(ctx) {
  await fetchJson(ctx, "reflect", "--improve");
  return run(ctx, "proposals", "--here");
}

async function review(ctx) {
  if (!ctx.hasUI) return pending(ctx);
  await fetchJson(ctx, "reflect", "--improve");
  for (let isFirst = true; ; isFirst = false) {
    const queue = await fetchJson(ctx, "proposals", "--here");
    // Pi shows only the last notice, and that should be what the decision did.
    if (!queue.length) return isFirst && tell(ctx, "Nothing waits for review in this project.");
    const label = (row) => `${row.summary} (${row.project ?? "hub-wide"}, ${row.risk_level} risk)`;
    const proposal = await choose(ctx, "Waiting for review", queue, label);
    if (!proposal) return;
    await decide(ctx, proposal.id);
  }
}

/** The rule's check and the suggested one, clause by clause: approving binds exactly these. */
function checkLines({ enforce, check, suggested_check: suggested, check_proof: proof }) {
  const clauses = (title, list) => (list ?? []).map((clause) => `${title}: ${JSON.stringify(clause)}`);
  const lines = [...clauses(`Check (${enforce})`, check), ...clauses("Suggested check", suggested)];
  if (!check && enforce !== "remind") lines.unshift("It stops these commands.");
  if (!suggested || !proof.samples) return lines;
  const total = Object.values(proof.samples).reduce((sum, count) => sum + count, 0);
  const trial = proof.mistake ? "It would have stopped the mistake." : "It was not tested on a mistake.";
  return [...lines, `${trial} It fires on ${proof.fired} of ${total} past actions.`];
}

function card(proposal) {
  const reasons = proposal.risk_reasons.length ? ` (${proposal.risk_reasons.join("; ")})` : "";
  const evidence = proposal.evidence.slice(0, 3).map((row) => row.excerpt ?? row.details ?? row.summary);
  const scope = Object.entries(proposal.applies_to).filter(([, values]) => values.length);
  return [
    proposal.summary,
    "",
    `${proposal.id} · ${proposal.action} · ${proposal.project ?? "hub-wide"} · ${proposal.destination}`,
    `Target: ${proposal.target_path}`,
    ...scope.map(([kind, values]) => `Applies to ${kind}: ${values.join(", ")}`),
    ...checkLines(proposal),
    `Risk: ${proposal.risk_level}${reasons}`,
    ...(proposal.blocked ? [isUnlinked(proposal) ? notLinked(proposal) : `Blocked: ${proposal.blocked}`] : []),
    ...proposal.warnings,
    ...evidence.map((text) => `Evidence: ${shorten(oneLine(text), 300)}`),
    ...proposal.related.map((rule) => `Similar (${rule.relation}): ${shorten(oneLine(rule.summary), 300)}`),
  ].join("\n");
}

/** Shows one proposal until it is decided or left. Each action answers whether that has happened. */
async function decide(ctx, id) {
  for (let settled = false; settled === false; ) {
    const proposal = await fetchJson(ctx, "show", id);
    const options = proposal.options.filter((option) => Object.hasOwn(FLAGS, option.kind));
    const linking = { [printable(`Link ${proposal.project}`)]: async () => (await link(ctx, proposal), false) };
    settled = await menu(ctx, card(proposal), {
      ...(isUnlinked(proposal) ? linking : {}),
      ...Object.fromEntries(options.map((option) => [labelOf(proposal, option), () => take(ctx, proposal, option)])),
      "Edit the rule": async () => {
        const rule = await ctx.ui.editor("The rule", proposal.summary);
        if (rule?.trim()) await run(ctx, "edit", id, `--summary=${rule}`);
        return false;
      },
      "Move it": async () => (await move(ctx, id), false),
      "Reword it with the model": async () => (await run(ctx, "draft", id), false),
      Reject: async () => {
        const reason = await ctx.ui.input("Why? (optional)");
        return reason !== undefined && run(ctx, "reject", "--", id, ...(reason.trim() ? [reason] : []));
      },
      "Keep pending": () => true,
    });
  }
}

/** The flags of `chain approve` for each kind of option. */
const FLAGS = {
  approve: () => [],
  "keep-both": () => ["--append"],
  replace: (rule) => [`--update=${rule}`],
  adopt: (rule) => [`--adopt=${rule}`],
};

function labelOf(proposal, option) {
  const rule = proposal.related.find((each) => each.id === option.rule);
  return printable(rule ? `${option.label}: ${shorten(oneLine(rule.summary), 120)} (${rule.id})` : option.label);
}

/** Shows the option's own diff. With its digest, that is written or nothing is. */
async function take(ctx, proposal, option) {
  const isGlobal = option.needs_global_confirmation;
  const warning = isGlobal ? `Every project reads ${proposal.target_path}.\n\n` : "";
  // Enter takes the first answer, so it never removes a rule or writes a global one.
  const answers = option.removes || isGlobal ? ["Back", "Write this"] : ["Write this", "Back"];
  const shown = printable(`${option.label}\n\n${warning}${option.diff || "No file would change."}`);
  if ((await ctx.ui.select(shown, answers)) !== "Write this") return false;
  const flags = [...FLAGS[option.kind](option.rule), ...(option.with_check ? ["--with-check"] : [])];
  const consent = isGlobal ? "--confirm-global" : "--confirm";
  return run(ctx, "approve", proposal.id, consent, "--apply", "--digest", option.digest, ...flags);
}

const isUnlinked = (proposal) => proposal.blocked_code === "project_not_linked";
const notLinked = (proposal) => `Project ${proposal.project} is not linked yet, so its rules cannot be written.`;

/** Answers whether the proposal's project is now linked. Only the folder that Pi is in can be. */
async function link(ctx, proposal, { asks = false } = {}) {
  const refuse = (remedy) => (tell(ctx, `${notLinked(proposal)} Nothing was approved. ${remedy}`, "warning"), false);
  const here = await fetchJson(ctx, "proposals", "--here");
  if (!here.some((row) => row.id === proposal.id)) return refuse("Open Pi in its folder, and use /learn link.");
  const question = printable(`${notLinked(proposal)} Link it and go on? Linking writes nothing in it.`);
  if (asks && !(ctx.hasUI && (await ctx.ui.confirm("Chain", question)))) return refuse("/learn link links it.");
  return run(ctx, "memory", "init");
}

/** `/learn approve`. A rule that could not be written is left waiting, not approved. */
async function approve(ctx, args) {
  const isConfirmed = args.some((word) => word.startsWith("--confirm"));
  const ids = args.filter((word, at) => /^p-/i.test(word) || (at === 0 && !word.startsWith("-")));
  for (const id of isConfirmed ? ids : []) {
    const proposal = await fetchJson(ctx, "show", id);
    if (isUnlinked(proposal) && !(await link(ctx, proposal, { asks: true }))) return;
  }
  await run(ctx, "approve", ...args, "--apply");
}

async function move(ctx, id) {
  const to = (destination) => () => run(ctx, "edit", id, "--destination", destination);
  await menu(ctx, "Where should it go?", {
    "This repository, for everyone who clones it": to("repo"),
    "This project, for me only": to("memory"),
    "All my projects": to("hub"),
    "A global instruction file": async () => {
      const file = await ctx.ui.select("Which file?", await fetchJson(ctx, "config", "get", "globalFiles"));
      if (file) await run(ctx, "edit", id, "--destination", "global", `--global-file=${file}`);
    },
  });
}

async function browse(ctx, query) {
  const command = query ? ["search", "--", query] : ["learnings"];
  if (!ctx.hasUI) return run(ctx, ...command);
  const rows = await fetchJson(ctx, ...command);
  if (!rows.length) return tell(ctx, query ? "No learning fits that." : "No learnings yet. Try /learn note.");
  const row = await choose(ctx, "Learnings", rows, (each) => `${each.title} (${each.project ?? "hub-wide"})`);
  if (row) await run(ctx, "show", "--", row.id);
}

const words = (text) => text.split(/\s+/).filter(Boolean);
const firstWord = (text) => text.trim().match(/^(\S*)\s*(.*)$/s).slice(1);

const SUBCOMMANDS = {
  note,
  pick,
  review,
  pending,
  browse,
  show: (ctx, rest) => run(ctx, "show", ...words(rest)),
  draft: (ctx, rest) => run(ctx, "draft", ...words(rest)),
  approve: (ctx, rest) => approve(ctx, words(rest)),
  link: (ctx) => run(ctx, "memory", "init"),
  reject: (ctx, rest) => run(ctx, "reject", "--", ...firstWord(rest).filter(Boolean)),
  undo: (ctx, rest) => run(ctx, "undo", ...words(rest)),
};

const USAGE = `/learn                      pick turns, review, browse or write a note
/learn note <what went wrong>
/learn pick | review | pending | link | browse [words]
/learn show | draft | undo <id>
/learn approve <id> --confirm [--update | --append] [--with-check]    or --confirm-global
/learn reject <id> [reason]`;

async function learn(ctx, text) {
  const [name, rest] = firstWord(text);
  if (Object.hasOwn(SUBCOMMANDS, name.toLowerCase())) return SUBCOMMANDS[name.toLowerCase()](ctx, rest);
  if (name || !ctx.hasUI) return tell(ctx, USAGE);
  return menu(ctx, "Chain", {
    "Pick turns of this session": () => pick(ctx),
    "Review what waits": () => review(ctx),
    "Browse past learnings": () => browse(ctx, ""),
    "Write a quick note": () => note(ctx, ""),
  });
}

/** Shows the learnings that fit to the user and to the model. */
async function recall(pi, ctx, query) {
  if (!query) return browse(ctx, "");
  const { ok, stdout, stderr } = await chain(ctx, ["recall", `--prompt=${query}`]);
  if (!ok) throw new Error(stderr);
  if (!stdout.trim()) return browse(ctx, query);
  pi.sendMessage(asMessage(stdout.trim(), true), { triggerTurn: false });
  if (!ctx.hasUI) tell(ctx, stdout);
}

export default function (pi) {
  forwardEvents(pi);
  forwardFinish(pi);
  const register = (name, description, action, options = {}) =>
    pi.registerCommand(name, {
      description,
      handler: (text, ctx) => action(ctx, text.trim()).catch((error) => tell(ctx, error.message, "error")),
      ...options,
    });
  register("learn", "Turn a mistake into a rule, and review what waits", learn, {
    getArgumentCompletions: (typed) =>
      Object.keys(SUBCOMMANDS)
        .filter((name) => name.startsWith(typed))
        .map((name) => ({ value: name, label: name })),
  });
  register("recall", "Bring in what Chain has learned about a subject", (ctx, query) => recall(pi, ctx, query));
  register("memory", "Browse Chain's learnings", browse);
}
