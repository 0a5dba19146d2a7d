// Keeps a page up to date, and says so plainly when it is not. Every page works without it.
(() => {
  const pauseMillis = 2000;
  const patienceMillis = 4000;
  const freshness = document.getElementById("freshness");
  if (!freshness) return;
  const warning = document.getElementById("stale");
  const isLive = "live" in freshness.dataset;
  let shownAt = freshness.dataset.time;
  let paused = false;
  let timer;

  /** @param {"live" | "still" | "stale"} state @param {string} label @param {string} [problem] */
  function report(state, label, problem = "") {
    freshness.dataset.state = state;
    freshness.textContent = label;
    if (warning.textContent !== problem) warning.textContent = problem; // A screen reader announces each change.
    warning.hidden = !problem;
  }

  const rowIDs = (list) => [...list.querySelectorAll("tbody tr")].map((row) => row.id).join();
  const inUse = (list) => list.querySelector("tbody:hover, tbody:focus-within, input:checked");

  // The pager's links name the rows that its list ends with, so a list that is held keeps the pager that came with it.
  function keepPager(page, freshList) {
    page.getElementById("pager")?.remove();
    const pager = document.getElementById("pager");
    if (pager) freshList.after(page.importNode(pager, true));
  }

  // Rows must not move under a pointer, the focus or a selection. Such a list stays as it is, and says that it does.
  /** @returns {boolean} whether any list was held */
  function patch(page) {
    const freshOf = (list) => page.getElementById(list.getAttribute("id")); // In a form, the fields named id hide the property.
    const hasChanged = (list) => freshOf(list) && rowIDs(list) !== rowIDs(freshOf(list));
    const held = [...document.querySelectorAll("[data-rows]")].filter((list) => inUse(list) && hasChanged(list));
    for (const list of held) {
      list.dataset.held = "";
      keepPager(page, freshOf(list));
    }
    const beforeNodeMorphed = (old, fresh) => {
      if (!(old instanceof Element)) return true;
      if (held.includes(old)) return false;
      if (old.matches("[type=checkbox]:not(:checked)")) old.value = fresh.value;
      return !old.matches("input, textarea, select, [data-ticked]"); // What a person has typed or ticked is theirs.
    };
    for (const part of document.querySelectorAll("[data-part]")) {
      const fresh = page.getElementById(part.id);
      if (fresh) Idiomorph.morph(part, fresh, { callbacks: { beforeNodeMorphed } });
    }
    return held.length > 0;
  }

  async function refresh() {
    const outdated = `What you see is from ${shownAt}.`;
    let response, text;
    try {
      const address = isLive && !paused ? location.href : "/console/menu";
      response = await fetch(address, { headers: { "Console-Refresh": "1" }, signal: AbortSignal.timeout(patienceMillis) });
      text = await response.text();
    } catch {
      return report("stale", "Offline", `The server does not answer. ${outdated} This page keeps trying.`);
    }
    if (response.status === 401) return report("stale", "Signed out", `Your sign-in has ended. ${outdated} Reload the page, or send your form, to sign in again.`);
    if (response.status === 404) return report("stale", "Gone", `The server no longer has this. ${outdated}`);
    if (!response.ok) return report("stale", "Not updating", `The server cannot make this page now. ${outdated} This page keeps trying.`);
    if (paused) return report("still", `Paused at ${shownAt}`);
    if (!isLive) return report("still", `As of ${shownAt}`);
    const page = new DOMParser().parseFromString(text, "text/html");
    if (new URL(response.url).pathname === "/console/menu") return; // It was resumed meanwhile.
    if (response.redirected) history.replaceState(null, "", response.url);
    if (patch(page)) return report("still", "List held");
    shownAt = page.getElementById("freshness").dataset.time;
    report("live", "Live");
  }

  let running = false;
  async function keepFresh() {
    if (running) return;
    running = true;
    clearTimeout(timer);
    try {
      if (document.hidden) report("still", `As of ${shownAt}`);
      else await refresh();
    } finally {
      running = false;
      timer = setTimeout(keepFresh, pauseMillis);
    }
  }

  freshness.addEventListener("click", () => {
    paused = !paused;
    keepFresh();
  });
  document.addEventListener("visibilitychange", keepFresh);
  addEventListener("pageshow", ({ persisted }) => persisted && keepFresh());
  if (isLive) report("live", "Live");
  timer = setTimeout(keepFresh, pauseMillis);
})();
