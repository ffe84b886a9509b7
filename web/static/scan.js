import { isTyping } from "./chain.js";

const boxes = [...document.querySelectorAll(".findings input[name=id]")];
const tickAll = document.getElementById("tick-all");

if (tickAll) {
  tickAll.hidden = false;
  tickAll.addEventListener("click", () => {
    const tick = boxes.some((box) => !box.checked);
    for (const box of boxes) box.checked = tick;
  });
}

// An edit ticks its row here, where it can be unticked again. Without scripts the hub counts it as ticked.
document.querySelector("[name=edits_tick]")?.remove();

const rowOf = (element) => element.closest(".findings li");
const boxIn = (row) => row?.querySelector("input[name=id]");

document.addEventListener("input", (event) => {
  if (event.target.matches(".findings textarea")) boxIn(rowOf(event.target)).checked = true;
});

document.addEventListener("keydown", (event) => {
  const row = rowOf(event.target);
  const endsEdit = ["Enter", "Escape"].includes(event.key) && !(event.ctrlKey || event.metaKey || event.isComposing);
  if (endsEdit && event.target.matches(".findings textarea")) {
    event.preventDefault();
    boxIn(row).focus();
  }
  if (event.defaultPrevented || isTyping(event)) return;
  const step = { j: 1, k: -1 }[event.key];
  if (step) boxes[boxes.indexOf(boxIn(row)) + step]?.focus();
  if (event.key === "e" && boxes.length) {
    event.preventDefault();
    const field = (row ?? rowOf(boxes[0])).querySelector("textarea");
    field.focus();
    field.selectionStart = field.value.length;
  }
});

document.addEventListener("submit", (event) => {
  if (event.target.id !== "send") return;
  Object.assign(event.target.querySelector("button"), { disabled: true, textContent: "The model is reading…" });
});
