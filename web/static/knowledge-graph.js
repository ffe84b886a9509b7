// The graph's keys, and moving between its views without a reload. The server draws; this only swaps and animates.

import { isTyping } from "./chain.js";
import { STEPS, moveFocus } from "./knowledge.js";

const MOTION = { duration: 380, easing: "cubic-bezier(0.2, 0.7, 0.2, 1)" };

const graph = () => document.getElementById("graph");
const all = (selector) => [...graph().querySelectorAll(selector)];
const focused = () => (graph().contains(document.activeElement) ? document.activeElement : null);
const centre = () => graph().querySelector("[data-centre]")?.dataset.centre;

// Where we are going, which keys build on: a quick `j v` must map the entity that is still loading.
let destination = new URL(location);
let loading = new AbortController();
const view = () => destination.searchParams.get("view") ?? "neighbourhood";

async function go(address, remember = "pushState") {
  loading.abort();
  const { signal } = (loading = new AbortController());
  destination = new URL(address, location);
  const html = await fetch(destination, { signal }).then((response) => response.text()).catch(() => "");
  if (signal.aborted) return;
  const reply = new DOMParser().parseFromString(html, "text/html");
  if (!reply.getElementById("graph")) return location.assign(destination); // an error page says why
  history[remember](null, "", destination);
  document.title = reply.title;
  show(reply.getElementById("graph"));
}

function change(values, remember) {
  const address = new URL(destination);
  for (const [name, value] of Object.entries(values)) {
    if (value) address.searchParams.set(name, value);
    else address.searchParams.delete(name);
  }
  go(address, remember);
}

function show(fresh) {
  const before = new Map(all(".node[data-name]").map((node) => [node.dataset.name, middle(node)]));
  const scrolled = graph().querySelector(".entity-list")?.scrollTop;
  graph().replaceWith(fresh);
  fresh.querySelector(".entity-list")?.scrollTo(0, scrolled ?? 0);
  centreMap();
  focusSelection();
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) animateFrom(before);
}

function middle(node) {
  const box = node.getBBox();
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

// A node that stays glides from its old place; a new one grows out of where the new centre was.
function animateFrom(before) {
  const origin = before.get(centre()) ?? { x: 0, y: 0 };
  for (const node of all(".node")) {
    const was = before.get(node.dataset.name);
    const [from, to] = [was ?? origin, middle(node)];
    const transform = [`translate(${from.x - to.x}px, ${from.y - to.y}px)`, "none"];
    node.animate({ transform, opacity: [was ? 1 : 0, 1] }, MOTION);
  }
  graph().querySelector(".lines")?.animate({ opacity: [0, 0, 1] }, MOTION.duration * 1.3);
}

function centreMap() {
  const frame = graph().querySelector(".map-frame");
  frame?.scrollTo((frame.scrollWidth - frame.clientWidth) / 2, (frame.scrollHeight - frame.clientHeight) / 2);
}

function focusSelection() {
  const selection = graph().querySelector(".node.ring-0, [data-row][aria-current]");
  (selection ?? graph().querySelector("#communities [data-row]"))?.focus();
}

function moveInList(step) {
  const rows = all(".entity-list [data-row], #communities [data-row]");
  const from = rows.includes(focused()) ? focused() : rows.find((row) => row.ariaCurrent);
  const row = moveFocus(rows, step, from);
  if (row && view() === "neighbourhood") go(row.href, "replaceState");
}

const selectedNode = () => focused()?.closest(".node") ?? graph().querySelector(".node.ring-0");
const ring = (number) => all(`.node[data-ring="${number}"]`);

function moveAcrossRings(step) {
  const from = selectedNode()?.dataset;
  if (!from) return;
  const distance = (node) => Math.round(Math.hypot(node.dataset.x - from.x, node.dataset.y - from.y));
  const nodes = ring(Number(from.ring) + step);
  if (from.ring !== "0") nodes.sort((one, other) => distance(one) - distance(other));
  nodes[0]?.focus();
}

function orbit(step) {
  const node = selectedNode();
  if (!node) return;
  const nodes = ring(Math.max(1, node.dataset.ring));
  nodes.at((nodes.indexOf(node) + step) % nodes.length)?.focus();
}

function openNotes() {
  const entity = focused()?.dataset.name ?? centre();
  if (entity) location.assign(`/knowledge/graph/notes?${new URLSearchParams({ entity })}`);
}

const addressed = () => destination.searchParams.get("entity") ?? centre();

function toggleView(name, entity) {
  change({ view: view() === name ? null : name, entity, offset: null, hops: null, expand: null });
}

// The map is of what is selected. The communities are only a look aside, and leave the entity as it is.
const toggleMap = () => toggleView("map", focused()?.dataset.name ?? addressed());
const toggleCommunities = () => toggleView("communities", addressed());

const toggle = (name, value) => change({ [name]: destination.searchParams.get(name) === value ? null : value });

const EVERY_VIEW = { c: toggleCommunities, v: toggleMap, o: openNotes };
const LISTS = { Backspace: () => focused()?.blur() };
const MAP = {
  ArrowLeft: () => orbit(-1),
  ArrowRight: () => orbit(1),
  Backspace: () => toggleView("map", addressed()),
  h: () => toggle("hops", "2"),
  e: () => toggle("expand", "true"),
  z: () => toggle("fit", "true"),
};
for (const [key, step] of Object.entries(STEPS)) {
  LISTS[key] = () => moveInList(step);
  MAP[key] = () => moveAcrossRings(step);
}

function onKey(event) {
  if (isTyping(event) || document.querySelector(":popover-open")) return;
  if (event.key === "g") return focusSelection();
  const action = EVERY_VIEW[event.key] ?? (view() === "map" ? MAP : LISTS)[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

document.addEventListener("keydown", onKey, { capture: true });
document.addEventListener("click", (event) => {
  const link = event.target.closest("#graph :is([data-soft], .segmented a)");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.getAttribute("href"));
});
window.addEventListener("popstate", () => {
  if (location.search !== destination.search) go(location.href, "replaceState");
});
centreMap();
