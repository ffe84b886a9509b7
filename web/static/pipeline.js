// For you from the keyboard. A decision swaps one card (see chain.js), so the page neither reloads nor loses its place.
//
//   data-card-key="a"   in the current card, the key presses this element; it may list several
//   data-opens="id"     a link to a drawer, which without scripts opens as the address's target
//   data-asks           the key only leads to this button, since there is a choice to make

import { isTyping, press } from "./chain.js";

const HIDDEN_EDGE = 64; // px: the top bar, or too little of a card to read

const cards = () => [...document.querySelectorAll(".card")];
const boxes = (within = document) => [...within.querySelectorAll("[name=selected]")];
const decided = []; // ids, in the order of this visit's decisions, so that `u` can walk back
const splitOff = new Set(); // ids of the cards that came during this visit, whose place in the list may be later
let currentId = null;
let byPointer = false; // whether the reviewer last used the pointer, under which nothing may move
let sent = null; // the last form that a card sent, and the heights of the cards at that moment

const current = () => document.getElementById(currentId);

function mark(card) {
  document.querySelector(".card.current")?.classList.remove("current");
  card?.classList.add("current");
  currentId = card?.id;
}

function goTo(card) {
  if (!card) return;
  mark(card);
  card.focus({ preventScroll: true });
  if (!byPointer) card.scrollIntoView({ block: "nearest" });
}

function isInSight(card) {
  const { top, bottom } = card.getBoundingClientRect();
  return bottom > HIDDEN_EDGE && top < innerHeight - HIDDEN_EDGE;
}

function step(by) {
  const all = cards();
  const next = all[all.indexOf(current()) + by];
  if (next) goTo(next);
  else document.querySelector(`.pager [rel=${by > 0 ? "next" : "prev"}]`)?.click();
}

function closeDrawers(card) {
  for (const drawer of card.querySelectorAll(".drawer.open")) drawer.classList.remove("open");
}

function pressInCard(key) {
  if (current()?.querySelector(".drawer.open")) return false;
  const find = (card) => card?.querySelector(`[data-card-key~="${CSS.escape(key)}"]`);
  let element = find(current());
  if (key === "u" && !current()?.matches(".decided")) {
    element = find(decided.map((id) => document.getElementById(id)).findLast((card) => card.matches(".decided"))) ?? element;
  }
  if (!element) return false;
  if (key !== "u" && !isInSight(current())) goTo(current()); // no key decides a card that was scrolled away
  else if (element.hasAttribute("data-asks")) element.focus();
  else press(element);
  return true;
}

// A card that shrinks would bring the next one's buttons under the pointer. It keeps its height until `j` or `k`.
function holdHeight(card) {
  card.style.minHeight = `${sent.heights.get(card.id) ?? 0}px`;
  card.classList.add("held");
}

function releaseHeights() {
  for (const card of document.querySelectorAll(".card.held")) {
    card.style.minHeight = "";
    card.classList.remove("held");
  }
}

function wasChanged(field) {
  if (field.matches("select")) return field.selectedIndex !== Math.max(0, [...field.options].findIndex((each) => each.defaultSelected));
  return field.matches("textarea, input:not([type=hidden])") && field.value !== field.defaultValue;
}

// A refused drawer opens again with what was typed. Its other fields show the proposal as it now is.
function keepTyped(old) {
  const drawer = document.getElementById(old.id);
  if (!old.matches(".drawer.open") || !drawer?.closest(".card").hasAttribute("data-refused")) return;
  const typed = [...old.elements].filter(wasChanged);
  for (const field of typed) if (drawer.elements[field.name]) drawer.elements[field.name].value = field.value;
  openDrawer(drawer);
}

function openDrawer(drawer) {
  drawer.classList.add("open");
  const field = drawer.querySelector("textarea, input:not([type=hidden]), select, button");
  field.focus();
  if (field.matches("textarea")) field.selectionStart = field.value.length;
  drawer.scrollIntoView({ block: "nearest" });
}

function showSelection() {
  const count = boxes().filter((box) => box.checked).length;
  const bar = document.getElementById("bulk");
  if (!bar) return;
  bar.querySelector("output").textContent = `${count} selected`;
  for (const group of document.querySelectorAll(".group")) {
    const all = group.querySelector("[data-selects-group]");
    const states = boxes(group).map((box) => box.checked);
    if (!all) continue;
    all.checked = states.length > 0 && states.every(Boolean);
    all.indeterminate = !all.checked && states.some(Boolean);
  }
}

// What was decided has left the list, so the next page starts that much earlier.
function followDecisions() {
  const next = document.querySelector("[data-shrinks] [rel=next]");
  if (!next) return;
  const address = new URL(next.href);
  const start = Number(new URLSearchParams(location.search).get("offset"));
  const staying = cards().filter((card) => !card.matches(".decided") && !splitOff.has(card.id));
  address.searchParams.set("offset", start + staying.length);
  next.href = address;
}

document.addEventListener("keydown", (event) => {
  byPointer = false;
  if (event.key === "Enter" && event.target.matches("[data-one-line]") && !event.isComposing) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
  if (event.key === "Escape" && event.target.matches("[data-key]")) event.target.blur();
  if (event.key === "Escape" && current()?.querySelector(".drawer.open")) {
    closeDrawers(current());
    goTo(current());
  }
  if (event.defaultPrevented || isTyping(event) || document.querySelector(":popover-open")) return;
  if (event.key === "j" || event.key === "k") {
    releaseHeights();
    step(event.key === "j" ? 1 : -1);
  } else if (event.repeat || !pressInCard(event.key)) return; // a held key must not approve the whole queue
  event.preventDefault();
});

document.addEventListener("focusin", (event) => {
  const card = event.target.closest(".card");
  if (card) mark(card);
});

document.addEventListener("click", (event) => {
  const opener = event.target.closest("[data-opens]");
  if (!opener) return;
  event.preventDefault();
  const card = opener.closest(".card");
  const drawer = document.getElementById(opener.dataset.opens);
  const wasOpen = drawer?.classList.contains("open");
  closeDrawers(card);
  if (!drawer || wasOpen) goTo(card);
  else openDrawer(drawer);
});

document.addEventListener("pointerdown", () => (byPointer = true));

// The second press of a double click would take the focus from the field that the first one opened.
document.addEventListener("mousedown", (event) => {
  const drawer = document.activeElement.closest(".drawer.open");
  if (event.detail > 1 && drawer && !event.target.matches("input, textarea, select")) event.preventDefault();
});

document.addEventListener("submit", (event) => {
  sent = { form: event.target, heights: new Map(cards().map((card) => [card.id, card.getBoundingClientRect().height])) };
});

document.addEventListener("change", (event) => {
  if (event.target.matches("[data-selects-group]")) {
    for (const box of boxes(event.target.closest(".group"))) box.checked = event.target.checked;
  }
  showSelection();
});

document.addEventListener("reset", () => setTimeout(showSelection));

document.addEventListener("swapped", ({ detail: parts }) => {
  const swapped = parts.filter((part) => part.matches(".card") && part.isConnected);
  if (!swapped.length) return;
  for (const card of swapped) if (card.dataset.after) splitOff.add(card.id);
  for (const count of document.querySelectorAll("[data-group-count]")) if (!parts.includes(count)) count.textContent = 0;
  if (byPointer) swapped.forEach(holdHeight);
  showSelection();
  followDecisions();
  const done = swapped.filter((card) => card.matches(".decided"));
  decided.push(...done.map((card) => card.id));
  const all = cards();
  const after = all.slice(all.indexOf(swapped.at(-1)) + 1);
  const movedOn = current() && !swapped.includes(current()); // the reviewer did not wait for the reply
  if (movedOn && done.length) return;
  const next = done.length === swapped.length && after.find((card) => !card.matches(".decided"));
  goTo(next || swapped.find((card) => !done.includes(card)) || swapped.at(-1));
  keepTyped(sent.form);
});

mark(document.querySelector(".card:target") ?? cards()[0]);
showSelection();
document.getElementById("auto-triage")?.requestSubmit();
