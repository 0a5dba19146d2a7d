// Gives "/" to the search box, and has one checkbox stand for all of a list's.
document.addEventListener("keydown", (event) => {
  const isTyping = document.activeElement?.matches("input:not([type=checkbox], [type=radio]), textarea, select");
  if (event.key === "/" && !isTyping && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    document.getElementById("search")?.focus();
  }
});

document.addEventListener("change", ({ target }) => {
  const all = target.form?.querySelector("[data-all]");
  if (!all) return;
  const boxes = [...target.form.querySelectorAll("[type=checkbox][name=id]")];
  if (target === all) for (const box of boxes) box.checked = all.checked;
  const ticked = boxes.filter((box) => box.checked).length;
  all.checked = ticked === boxes.length;
  all.indeterminate = ticked > 0 && !all.checked;
  target.form.querySelector("[data-ticked]").textContent = ticked ? `${ticked} selected` : "Select all";
});

// After Back, a filter must show what the rows were found by, and not what was typed before leaving.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) for (const form of document.querySelectorAll("form[role=search], form[aria-label=Period]")) form.reset();
});
