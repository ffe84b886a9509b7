// The queue. A decision swaps one card (see chain.js), so the page neither reloads nor loses its place.

import { boxes, cards, current, goTo, holdHeight, mark, usesPointer } from "./pipeline-cards.js";
import { keepTyped } from "./pipeline-drawers.js";
import { decided } from "./pipeline-keys.js";

const splitOff = new Set(); // ids of the cards that came during this visit, whose place in the list may be later
const sentForms = new Map(); // by a card's id: the last form that it sent
let heights = new Map(); // by a card's id: how high it was when a form was last sent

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

function waitingAfter(card) {
  const all = cards();
  return all.slice(all.indexOf(card)).find((each) => !each.matches(".decided"));
}

/** Goes to a card that was refused or changed, or else on from those that are `done`. */
function moveOn(swapped, done) {
  const refused = swapped.find((card) => card.hasAttribute("data-refused"));
  const didNotWait = !swapped.includes(current());
  if (refused) {
    goTo(refused);
    if (sentForms.has(refused.id)) keepTyped(sentForms.get(refused.id));
  } else if (!done.length) goTo(swapped[0]);
  else if (!didNotWait) goTo(waitingAfter(done.at(-1)) ?? done.at(-1));
}

document.addEventListener("change", (event) => {
  if (event.target.matches("[data-selects-group]")) {
    for (const box of boxes(event.target.closest(".group"))) box.checked = event.target.checked;
  }
  showSelection();
});

document.addEventListener("reset", () => setTimeout(showSelection));

document.addEventListener("submit", ({ target: form }) => {
  sentForms.set(form.closest(".card")?.id, form);
  heights = new Map(cards().map((card) => [card.id, card.getBoundingClientRect().height]));
});

document.addEventListener("swapped", ({ detail: parts }) => {
  const swapped = parts.filter((part) => part.matches(".card") && part.isConnected);
  if (!swapped.length) return;
  const done = swapped.filter((card) => card.matches(".decided") && !card.hasAttribute("data-refused"));
  decided.push(...done.map((card) => card.id));
  for (const card of swapped) if (card.dataset.after) splitOff.add(card.id);
  for (const count of document.querySelectorAll("[data-group-count]")) if (!parts.includes(count)) count.textContent = 0;
  if (usesPointer()) for (const card of done) holdHeight(card, heights.get(card.id));
  mark(current()); // it may be a new element
  showSelection();
  followDecisions();
  moveOn(swapped, done);
  for (const card of swapped) sentForms.delete(card.id);
});

showSelection();
document.getElementById("auto-triage")?.requestSubmit();
