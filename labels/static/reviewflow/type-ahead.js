// Narrows the classes to what was typed, and marks the one that Enter would give.

const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").trim().toLowerCase();

export function narrowChoices(box) {
  const wanted = plain(box.value);
  const buttons = [...box.parentElement.querySelectorAll(".choices [data-label]")];
  const name = (button) => plain(button.dataset.label);
  const matches = buttons.filter((button) => name(button).includes(wanted));
  const best =
    wanted &&
    (matches.find((button) => button.dataset.label === box.value.trim()) ??
      matches.find((button) => name(button) === wanted) ??
      matches.find((button) => name(button).startsWith(wanted)) ??
      matches[0]);
  const shown = new Set(matches);
  for (const button of buttons) {
    button.hidden = !shown.has(button);
    button.classList.toggle("match", button === best);
  }
  if (best) best.scrollIntoView({ block: "nearest" });
  box.nextElementSibling.textContent = wanted ? (best?.dataset.label ?? "No such class") : "";
}

export function clearBox(box) {
  if (box) narrowChoices(Object.assign(box, { value: "" }));
}
