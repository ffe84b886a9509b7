// The keys that every Knowledge page has. The graph adds its own in knowledge-graph.js.

import { isTyping } from "./chain.js";

const SECOND_KEY_MS = 400;
const LAST_LIST = "chain-knowledge-list";
export const STEPS = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 };

// Selection is focus, so Enter, Tab and screen readers need nothing more.
export function moveFocus(rows, step, from = document.activeElement) {
  const at = rows.indexOf(from);
  const row = rows[at < 0 ? 0 : Math.min(rows.length - 1, Math.max(0, at + step))];
  row?.focus();
  return row;
}

// Going back keeps the list's scroll position too, but after a vote or an edit it would lead to a note.
function close(link) {
  const cameFromHere = document.referrer.startsWith(`${location.origin}/knowledge`) && history.length > 1;
  const cameFromANote = document.referrer.startsWith(`${location.origin}/knowledge/learnings`);
  if (cameFromHere && !cameFromANote) history.back();
  else link.click();
}

// The hub knows only the page before. This keeps the way to the list through votes, edits and links between notes.
function keepWayToList(link) {
  if (link.hasAttribute("data-just-left")) sessionStorage.setItem(LAST_LIST, link.getAttribute("href"));
  else link.href = sessionStorage.getItem(LAST_LIST) ?? link.href;
}

// `g` alone opens the graph, but `g p` must still go to Pipeline: so wait a moment for a second key.
let pendingGraph = null;
function onKeyAfterG(event) {
  clearTimeout(pendingGraph);
  pendingGraph = null;
  const view = { v: "map", c: "communities" }[event.key];
  if (view) location.assign(`/knowledge/graph?view=${view}`);
}

function onKey(event) {
  if (isTyping(event)) return;
  if (pendingGraph) return onKeyAfterG(event);
  const inGraph = document.getElementById("graph");
  const rows = [...document.querySelectorAll("[data-row]")];
  const closer = document.querySelector("[data-close]");
  const openChip = document.querySelector(".chip[open]");
  if (event.key === "/" && !document.getElementById("search")) {
    location.assign("/knowledge/search");
  } else if (event.key === "g" && !inGraph) {
    pendingGraph = setTimeout(() => location.assign("/knowledge/graph"), SECOND_KEY_MS);
    return;
  } else if (event.key === "f" && document.getElementById("next-scope")) {
    document.getElementById("next-scope").click();
  } else if (event.key === "Escape" && openChip) {
    openChip.open = false;
    openChip.querySelector("summary").focus();
  } else if (["Backspace", "Escape"].includes(event.key) && closer && !document.querySelector(":popover-open, .drawer.open")) {
    close(closer);
  } else if (event.key in STEPS && !inGraph && (openChip || rows.length)) {
    moveFocus(openChip ? [...openChip.querySelectorAll("a")] : rows, STEPS[event.key]);
  } else {
    return;
  }
  event.preventDefault();
}

document.addEventListener("keydown", onKey, { capture: true });
document.addEventListener("click", (event) => {
  const openChip = document.querySelector(".chip[open]");
  if (openChip && !openChip.contains(event.target)) openChip.open = false;
});
document.querySelectorAll("#to-list").forEach(keepWayToList);
document.querySelector("#picker [data-row]")?.focus();
