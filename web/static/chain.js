// What every page gets from scripts. Each page works without them.
//
//   data-key="e"       the key (or "g p": two in turn) presses this element, or focuses it if it is a field
//   data-submit        a field that submits its form when it changes
//   data-back          a button that goes back, to a form that the browser has kept filled in
//   data-swap          a form that is sent in the background; each element of the reply replaces the one with its id
//   data-after="id"    an element of such a reply that is new, and goes after that one

export function isTyping(event) {
  const field = "textarea, select, input:not([type=checkbox], [type=radio])";
  return event.ctrlKey || event.metaKey || event.altKey || event.target.matches(field);
}

export function press(element) {
  if (element.matches("textarea, select, input:not([type=checkbox])")) element.focus();
  else element.click();
}

function showFailure(text) {
  const toast = Object.assign(document.createElement("p"), { id: "toast", className: "toast failed" });
  toast.textContent = text;
  document.getElementById("toast").replaceWith(toast);
}

let afterG = false;
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
  if (event.defaultPrevented) afterG = false;
  if (event.defaultPrevented || isTyping(event) || event.key === "Shift") return;
  const keys = afterG ? `g ${event.key}` : event.key;
  afterG = keys === "g";
  const element = document.querySelector(`[data-key="${CSS.escape(keys)}"]`);
  if (element || keys.startsWith("g ")) event.preventDefault();
  if (element?.checkVisibility() || element?.matches("[popovertarget]")) press(element);
});

document.querySelector("[data-back]")?.addEventListener("click", () => history.back());

// The second click of a double click would press whatever has come to lie under the pointer.
function dropSecondClick(event) {
  if (event.detail < 2 || !event.target.closest("button, .button")) return;
  event.preventDefault();
  event.stopPropagation();
}
document.addEventListener("click", dropSecondClick, { capture: true });

/** The hub acts on each copy of a form once. This makes a new copy of one that stays on the page. */
function renew(form) {
  if (form.elements._once) form.elements._once.value = crypto.getRandomValues(new Uint32Array(4)).join("-");
}
addEventListener("pageshow", (event) => event.persisted && [...document.forms].forEach(renew));

// A page that answers a form takes the address of the form's page, so that Reload and Back do not send it again.
if (document.body.dataset.address) history.replaceState(null, "", document.body.dataset.address);

document.addEventListener("change", (event) => {
  if (event.target.matches("[data-submit]")) event.target.form.requestSubmit();
});

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.hasAttribute("data-swap")) return;
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  try {
    await swap(form, event.submitter);
  } catch {
    showFailure("The hub does not answer. Check that it is still running, then try again.");
  } finally {
    form.ariaBusy = null;
  }
});

async function swap(form, submitter) {
  const response = await fetch(submitter?.getAttribute("formaction") ?? form.getAttribute("action"), {
    method: "POST",
    body: new URLSearchParams(new FormData(form, submitter)),
    headers: { "Chain-Swap": "1" },
  });
  const reply = new DOMParser().parseFromString(await response.text(), "text/html");
  renew(form);
  clearRefusal();
  if (!response.ok) return showFailure(`The hub answered ${response.status}. Reload the page and try again.`);
  if (showAtField(form, reply.querySelector("body > #refusal"))) return;
  const parts = [...reply.body.children];
  for (const part of parts) {
    if (part.dataset.after) document.getElementById(part.dataset.after)?.after(part);
    else document.getElementById(part.id)?.replaceWith(part);
  }
  document.dispatchEvent(new CustomEvent("swapped", { detail: parts }));
  document.querySelector("[aria-describedby=refusal]")?.focus();
}

function clearRefusal() {
  document.getElementById("refusal")?.remove();
  for (const field of document.querySelectorAll("[aria-describedby=refusal]")) {
    field.ariaInvalid = null;
    field.removeAttribute("aria-describedby");
  }
}

/** Answers whether the form has the field that the refusal is about. */
function showAtField(form, refusal) {
  const fields = [...form.elements].filter((element) => element.type !== "hidden");
  const names = refusal?.dataset.fields.split(" ").filter(Boolean) ?? [];
  const field = names.map((name) => fields.find((each) => each.name === name)).find(Boolean);
  if (!field) return false;
  (field.closest("label") ?? field).after(refusal);
  field.closest("details")?.setAttribute("open", "");
  field.ariaInvalid = "true";
  field.setAttribute("aria-describedby", refusal.id);
  field.focus();
  return true;
}
