// Cards from the keyboard. The templates take the keys from hub/pipeline/review/keys.py, as the terminal does.
//
//   data-card-key="a"   in the current card, the key presses this element; in a tab that is not shown, it shows the tab
//   data-asks           the key only leads to this button, since there are several
//   data-confirm="Y"    this button removes a rule, so its own key only asks, and that one presses it

import { isTyping, press } from "./chain.js";
import { boxes, cards, current, goTo, isInSight, releaseHeights } from "./pipeline-cards.js";

const STEPS = { j: 1, s: 1, k: -1 };
const APPROVING = ["a", "c"];

/** The ids of the cards decided during this visit, in order, so that `u` can walk back. */
export const decided = [];

const withKey = (within, key) => [...(within?.querySelectorAll(`[data-card-key="${CSS.escape(key)}"]`) ?? [])];
const tabOf = (element) => element.closest(".outcome")?.previousElementSibling.control;
const isShown = (element) => tabOf(element)?.checked ?? true;

function step(by) {
  releaseHeights();
  const all = cards();
  const next = all[all.indexOf(current()) + by];
  if (next) goTo(next);
  else document.querySelector(`.pager [rel=${by > 0 ? "next" : "prev"}]`)?.click();
}

/** Returns the elements that a key may mean on this card, or round it. */
function targets(card, key) {
  const drawer = card.querySelector(".drawer.open");
  if (drawer) return withKey(drawer, key);
  if (key === "R" && boxes().some((box) => box.checked)) return [document.querySelector("#bulk [value=reject]")];
  if (key === "l") return [...card.closest(".group")?.querySelectorAll(".linking :is([name=folder], button)") ?? []];
  const own = withKey(card, key).filter((element) => !element.matches(".drawer button"));
  if (key !== "u" || own.length) return own;
  return withKey(decided.map((id) => document.getElementById(id)).findLast((each) => each.matches(".decided")), key);
}

/** Answers whether the key meant anything. `asking` is the button that the key before it asked about. */
function pressInCard(card, key, asking) {
  if (key === asking?.dataset.confirm) {
    asking.click();
    return true;
  }
  const elements = targets(card, key);
  if (!elements.length) return APPROVING.includes(key) && leadToChoice(card);
  const shown = elements.filter(isShown);
  if (card.contains(elements[0]) && !isInSight(card)) goTo(card); // no key decides a card that was scrolled away
  else if (elements[0].dataset.confirm) ask(elements, asking);
  else if (!shown.length) showTab(elements[0]);
  else if (shown[0].hasAttribute("data-asks")) shown[0].focus();
  else if (shown[0].matches("summary")) shown.forEach(press);
  else press(shown[0]);
  return true;
}

// A plain yes is not offered beside a conflict, or for a proposal that removes a rule.
function leadToChoice(card) {
  const options = [...card.querySelectorAll("[data-option]")];
  const offersOtherYes = options.some((button) => APPROVING.includes(button.dataset.cardKey));
  if (!options.length || offersOtherYes || card.querySelector(".drawer.open")) return false;
  const choices = new Map(options.map((button) => [button.dataset.cardKey, button.dataset.option]));
  showNotice(`This one needs a choice. ${[...choices].map(([key, label]) => `${key}: ${label}`).join(" · ")}`);
  return true;
}

function showTab(button) {
  tabOf(button)?.click();
  goTo(button.closest(".card"));
  button.scrollIntoView({ block: "nearest" });
}

// The button does not get the focus, so Enter removes nothing. The same key again goes on to the next rule.
function ask(buttons, before) {
  const next = buttons.includes(before) && buttons[(buttons.indexOf(before) + 1) % buttons.length];
  const button = next || buttons.find(isShown) || buttons[0];
  showTab(button);
  button.classList.add("asking");
  showNotice(`${button.dataset.option}? Press ${button.dataset.confirm} to confirm.`);
}

/** Withdraws any question, and returns the button that it was about. */
function stopAsking() {
  const button = document.querySelector(".asking");
  button?.classList.remove("asking");
  document.querySelector("#toast.question")?.replaceChildren();
  return button;
}

function showNotice(textContent) {
  const toast = Object.assign(document.createElement("p"), { id: "toast", className: "toast question", textContent });
  document.getElementById("toast").replaceWith(toast);
}

document.addEventListener("pointerdown", stopAsking);

document.addEventListener("keydown", (event) => {
  if (event.key === "Shift") return;
  const asking = stopAsking();
  if (event.key === "Escape" && event.target.matches("[data-key]")) event.target.blur();
  if (event.defaultPrevented || isTyping(event) || !current() || document.querySelector(":popover-open")) return;
  if (event.key in STEPS) step(STEPS[event.key]);
  else if (event.repeat || !pressInCard(current(), event.key, asking)) return; // a held key must not approve the whole queue
  event.preventDefault();
});
