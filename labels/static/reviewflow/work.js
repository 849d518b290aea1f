// One key answers the item on the screen and brings the next. An answer is sent again until the
// server has acknowledged it, which is safe because the server stores it only once.

const POLL_MS = 3000;
const RETRY_MS = 2000;
const TIMEOUT_MS = 20000;

const task = document.getElementById("task");
const empty = document.getElementById("empty");
const notice = document.getElementById("notice");
const last = document.getElementById("last");

let assignment = null;
let unsaved = false;
let saved = 0;

function say(text) {
  notice.textContent = text ?? "";
  notice.hidden = !text;
}

// Read at every request, because signing in again in another tab replaces it.
function csrfToken() {
  return document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
}

async function post(fields) {
  const pending = fields.assignment ? "Your answer is not saved yet. " : "";
  for (;;) {
    try {
      const response = await fetch(location.pathname, {
        method: "POST",
        headers: { "X-CSRFToken": csrfToken() },
        body: new URLSearchParams(fields),
        redirect: "manual",
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      if (response.headers.get("Content-Type") === "application/json") return await response.json();
      if (response.status === 404) return { detail: "You are no longer a member of this project." };
      if (response.status >= 500) say(`${pending}The server has a fault. Trying again…`);
      else say(`${pending}Sign in again in another tab, and this page will carry on.`);
    } catch {
      say(`${pending}The server cannot be reached. Trying again…`);
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

function show(reply) {
  assignment = reply.assignment ?? null;
  // The server's template has escaped the item's text.
  task.innerHTML = reply.html ?? "";
  task.dataset.assignment = assignment ?? "";
  task.setAttribute("aria-busy", "false");
  empty.hidden = assignment !== null || Boolean(reply.detail);
  window.scrollTo(0, 0);
  document.getElementById("type-ahead")?.focus();
  if (assignment === null) setTimeout(poll, POLL_MS);
}

async function poll() {
  const reply = await post({});
  // A notice about the last answer stays until there is something new to read.
  if (reply.detail || reply.assignment || !notice.dataset.keep) say(reply.detail);
  show(reply);
}

async function choose(button) {
  if (unsaved || assignment === null) return;
  const { label } = button.dataset;
  unsaved = true;
  task.setAttribute("aria-busy", "true");
  const reply = await post(label === undefined ? { assignment } : { assignment, label });
  unsaved = false;
  const refusal = reply.notice ?? reply.detail;
  say(refusal);
  notice.dataset.keep = refusal ? "yes" : "";
  if (refusal) last.textContent = "";
  else if (label === undefined) last.textContent = "Skipped.";
  else last.textContent = `Saved “${label}”. That makes ${++saved} on this visit.`;
  show(reply);
}

function narrowChoices(typed) {
  const wanted = typed.trim().toLowerCase();
  const buttons = [...task.querySelectorAll("[data-label]")];
  const name = (button) => button.dataset.label.toLowerCase();
  const matches = buttons.filter((button) => name(button).includes(wanted));
  const best =
    matches.find((button) => name(button) === wanted) ??
    matches.find((button) => name(button).startsWith(wanted)) ??
    matches[0];
  for (const button of buttons) {
    button.hidden = !matches.includes(button);
    button.classList.toggle("match", wanted !== "" && button === best);
  }
}

document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const button =
    event.target.id === "type-ahead"
      ? event.key === "Enter" && task.querySelector(".match")
      : [...task.querySelectorAll("[data-key]")].find(
          (each) => each.dataset.key === event.key.toLowerCase(),
        );
  if (button) {
    event.preventDefault();
    choose(button);
  }
});
task.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  // The second half of a double click would land on the next item, unread.
  if (button && event.detail < 2) choose(button);
});
task.addEventListener("input", (event) => narrowChoices(event.target.value));
window.addEventListener("beforeunload", (event) => {
  if (unsaved) event.preventDefault();
});

poll();
