// The forms that open below a card.
//
//   data-opens="id"   a link to a drawer, which without scripts opens as the address's target; "" only closes
//   data-one-line     a textarea in which Enter saves

import { current, goTo } from "./pipeline-cards.js";

function open(drawer) {
  drawer.classList.add("open");
  const field = drawer.querySelector("textarea, input:not([type=hidden]), select, [data-opens]"); // never a button that removes
  field.focus();
  if (field.matches("textarea")) field.selectionStart = field.value.length;
  drawer.scrollIntoView({ block: "nearest" });
}

function closeAll(card) {
  for (const drawer of card.querySelectorAll(".drawer.open")) drawer.classList.remove("open");
}

function wasChanged(field) {
  if (field.matches("select")) return field.selectedIndex !== Math.max(0, [...field.options].findIndex((each) => each.defaultSelected));
  return field.matches("textarea, input:not([type=hidden])") && field.value !== field.defaultValue;
}

/** Opens a refused drawer again with what was typed in `old`. Its other fields show the proposal as it now is. */
export function keepTyped(old) {
  const drawer = document.getElementById(old.id);
  if (!old.matches(".drawer.open") || !drawer) return;
  for (const field of [...old.elements].filter(wasChanged)) {
    if (drawer.elements[field.name]) drawer.elements[field.name].value = field.value;
  }
  open(drawer);
}

document.addEventListener("click", (event) => {
  const opener = event.target.closest("[data-opens]");
  if (!opener) return;
  event.preventDefault();
  const card = opener.closest(".card");
  const drawer = document.getElementById(opener.dataset.opens);
  const wasOpen = drawer?.classList.contains("open");
  closeAll(card);
  if (drawer && !wasOpen) open(drawer);
  else goTo(card);
});

// The second press of a double click would take the focus from the field that the first one opened.
document.addEventListener("mousedown", (event) => {
  const isInDrawer = document.activeElement.closest(".drawer.open");
  if (event.detail > 1 && isInDrawer && !event.target.matches("input, textarea, select")) event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("[data-one-line]") && !event.isComposing) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
  if (event.key === "Escape" && current()?.querySelector(".drawer.open")) {
    closeAll(current());
    goTo(current());
  }
});
