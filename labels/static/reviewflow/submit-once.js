// A second click would make the browser drop the first reply, which may show a secret only once.

// After this long the person may have stopped the page, and may try again.
const WAIT_MS = 20_000;

let sentAt = -Infinity;
addEventListener("pageshow", () => (sentAt = -Infinity));
addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.getAttribute("method") !== "post") return;
  if (performance.now() - sentAt < WAIT_MS) event.preventDefault();
  else sentAt = performance.now();
});
