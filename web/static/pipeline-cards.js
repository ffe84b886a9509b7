// The cards of a page, and which of them is the current one.

const HIDDEN_EDGE = 64; // px: under the top bar, or too little of a card to read
let currentId = null;
let byPointer = false;

export const cards = () => [...document.querySelectorAll(".card")];
export const current = () => document.getElementById(currentId);
export const boxes = (within = document) => [...within.querySelectorAll("[name=selected]")];

/** Whether the reviewer last used the pointer, under which nothing may move. */
export const usesPointer = () => byPointer;

export function mark(card) {
  document.querySelector(".card.current")?.classList.remove("current");
  card?.classList.add("current");
  currentId = card?.id;
}

export function goTo(card) {
  mark(card);
  card.focus({ preventScroll: true });
  if (!byPointer) card.scrollIntoView({ block: "nearest" });
}

export function isInSight(card) {
  const { top, bottom } = card.getBoundingClientRect();
  return bottom > HIDDEN_EDGE && top < innerHeight - HIDDEN_EDGE;
}

// A card that shrinks would bring the next one's buttons under the pointer.
export function holdHeight(card, height) {
  card.style.minHeight = `${height}px`;
}

export function releaseHeights() {
  for (const card of cards()) card.style.minHeight = "";
}

document.addEventListener("pointerdown", () => (byPointer = true));
document.addEventListener("keydown", () => (byPointer = false), { capture: true });

document.addEventListener("focusin", (event) => {
  const card = event.target.closest(".card");
  if (card) mark(card);
});

mark(document.querySelector(".card:target") ?? cards()[0]);
