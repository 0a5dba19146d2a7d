// Refreshes a live page in place, and gives "/" to the search box. Every page works without it.
const refreshMillis = 2000;
const toggle = document.getElementById("live");
const isTyping = () => document.activeElement?.matches("input, textarea, select");
const controls = (part) => [...part.querySelectorAll("a, button, summary")];

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !isTyping()) {
    event.preventDefault();
    document.getElementById("search")?.focus();
  } else if (event.key === "Escape") {
    const open = document.querySelector("details[open]");
    open?.removeAttribute("open");
    open?.querySelector("summary").focus();
  }
});

function isBusy() {
  return document.hidden || toggle.ariaPressed === "false" || document.querySelector("details[open]") || !getSelection().isCollapsed;
}

/** @param {Element} part @param {Element | null} fresh */
function swap(part, fresh) {
  if (!fresh || fresh.innerHTML === part.innerHTML) return;
  const focused = controls(part).indexOf(document.activeElement);
  const link = document.activeElement.href;
  part.replaceChildren(...fresh.childNodes);
  const now = controls(part);
  if (focused >= 0) (now.find((control) => link && control.href === link) ?? now[focused])?.focus({ preventScroll: true });
}

async function refresh() {
  const response = await fetch(location.href);
  if (response.status === 401) location.reload();
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (isBusy()) return;
  for (const part of document.querySelectorAll("[data-part]")) swap(part, page.getElementById(part.id));
}

async function keepFresh() {
  if (!isBusy()) {
    const isStale = await refresh().then(() => false, () => true);
    toggle.classList.toggle("stale", isStale);
    toggle.textContent = isStale ? "No answer from the server" : "Live";
  }
  setTimeout(keepFresh, refreshMillis);
}

if (toggle) {
  toggle.hidden = false;
  toggle.addEventListener("click", () => {
    toggle.ariaPressed = String(toggle.ariaPressed === "false");
    toggle.textContent = toggle.ariaPressed === "true" ? "Live" : "Paused";
  });
  setTimeout(keepFresh, refreshMillis);
}
