// Search as you type: the word ranking paints first, and the hybrid one replaces it if it comes in time.

const TYPING_PAUSE_MS = 150;
const TIME_LIMIT_MS = 8000;

const form = document.getElementById("search");
const box = form.elements.q;
const status = document.getElementById("search-status");
const hits = () => document.getElementById("hits");

let wanted = new URLSearchParams(location.search).get("k") ?? ""; // how many hits, once more were asked for
let current = new AbortController();
let pause = null;

function parameters() {
  const fields = [...new FormData(form), ["k", wanted]];
  return new URLSearchParams(fields.filter(([, value]) => value.trim()));
}

function tell(text, className = "") {
  status.textContent = text;
  status.className = `meta ${className}`;
}

// Aborting also stops a reply that is half read, so an older query can never paint over a newer one.
function supersede() {
  clearTimeout(pause);
  current.abort();
  current = new AbortController();
  tell("");
}

async function paint(query, mode, signal) {
  const response = await fetch(`/knowledge/search/hits?${query}&mode=${mode}`, { signal });
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("hits");
  signal.throwIfAborted();
  if (!response.ok || !fresh) throw new Error(response.statusText);
  const selected = hits().contains(document.activeElement) && document.activeElement.getAttribute("href");
  hits().replaceWith(fresh);
  if (selected) (fresh.querySelector(`[href="${CSS.escape(selected)}"]`) ?? box).focus();
}

async function search({ wordsPainted = false } = {}) {
  supersede();
  const superseded = current.signal;
  const signal = AbortSignal.any([superseded, AbortSignal.timeout(TIME_LIMIT_MS)]);
  const query = parameters();
  history.replaceState(null, "", query.size ? `?${query}` : location.pathname);
  try {
    if (!wordsPainted) await paint(query, "bm25", signal);
    wordsPainted = true;
    if (!query.has("q")) return;
    tell("Refining by meaning…", "refining");
    await paint(query, "hybrid", signal);
    tell("");
  } catch {
    if (superseded.aborted) return;
    const what = signal.aborted ? "timed out after 8 seconds" : "failed";
    if (wordsPainted) return tell(`Refining ${what}. These hits are ranked by words alone.`, "warn");
    hits().hidden = true; // they answer an earlier query
    tell(`The search ${what}. Check that the hub is still running, then try again.`, "bad");
  }
}

// The list grows in the ranking that it has, so that what was read already keeps its place.
async function showMore(link) {
  supersede();
  const { signal } = current;
  const address = new URL(link.href);
  wanted = address.searchParams.get("k");
  history.replaceState(null, "", `?${parameters()}`);
  try {
    await paint(parameters(), hits().dataset.mode, signal);
    hits().querySelector(`${address.hash} [data-row]`)?.focus();
  } catch {
    if (!signal.aborted) location.assign(address);
  }
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("#hits [rel=next]");
  if (!link) return;
  event.preventDefault();
  showMore(link);
});

box.addEventListener("input", () => {
  supersede();
  wanted = "";
  pause = setTimeout(search, TYPING_PAUSE_MS);
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  search();
});

window.addEventListener(
  "keydown",
  (event) => {
    const first = hits().querySelector("[data-row]");
    if (event.target === box && event.key === "ArrowDown" && first) first.focus();
    else if (event.target === first && event.key === "ArrowUp") box.focus();
    else return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

if (hits().dataset.mode === "bm25") search({ wordsPainted: true });
