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

document.addEventListener("keydown", (event) => {
  const step = { j: 1, k: -1 }[event.key];
  if (step && !event.defaultPrevented && !isTyping(event)) boxes[boxes.indexOf(document.activeElement) + step]?.focus();
});
