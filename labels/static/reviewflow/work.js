// One key answers the item on the screen and shows the next, which is already here. An answer
// waits a moment in case of an undo, and is then sent until the server has acknowledged it.

import { Outbox } from "./outbox.js";
import { narrowChoices } from "./type-ahead.js";

const UNDO_MS = 3000;
const POLL_MS = 3000;
const RETRY_MS = 2000;
const TIMEOUT_MS = 20000;
// An expert has no undo, so a key that follows a new screen this closely is taken for a slip.
const READING_MS = 400;
const TINY_IMAGE = 128;
// An expert's note and tick for the item on show, which outlast a reload. That brings a new
// assignment, so the draft goes by the item's content.
const DRAFT = "reviewflow draft";

const element = (id) => document.getElementById(id);
const desk = element("desk");
const stage = element("task");
const member = Number(desk.dataset.member);
const isExpert = desk.dataset.queue === "expert";
const outbox = new Outbox(`${member} ${desk.dataset.queue}`);

let current = null;
let lastShown = null;
let upcoming = [];
let undoable = null;
let isSyncing = false;
let isStale = false;
let isDry = false;
let timer = null;
let today = null;
let layout = null;
let changedAt = 0;
let guidelines = Number(desk.dataset.guidelines);

// Showing

function prepare({ assignment, html }, version) {
  const view = document.createElement("div");
  // The server's template has escaped the item's text.
  view.innerHTML = html;
  for (const image of view.querySelectorAll("img")) {
    const sharpen = () => image.classList.toggle("tiny", image.naturalWidth < TINY_IMAGE);
    image.decode().then(sharpen, () => {});
  }
  return { assignment, html, view, version };
}

function show(task) {
  current = task ?? null;
  changedAt = performance.now();
  if (task) {
    element("rearranged").hidden = [undefined, task.version].includes(lastShown?.version);
    lastShown = task;
  }
  if (isExpert) {
    const draft = JSON.parse(sessionStorage.getItem(DRAFT));
    const own = draft?.html === task?.html ? draft : null;
    element("note").value = own?.note ?? "";
    element("gold").checked = own?.gold ?? false;
  }
  // A reason or a question that was meant for the last item must not land on this one.
  element("skip-dialog").close();
  element("ask-dialog").close();
  stage.replaceChildren(...(task ? [task.view] : []));
  stage.dataset.assignment = task?.assignment ?? "";
  stage.ariaBusy = "false";
  desk.classList.remove("revealed");
  element("empty").hidden = Boolean(task) || !isDry;
  element("waiting").hidden = Boolean(task) || isDry;
  element("skip").disabled = !task;
  if (!isExpert) element("ask").disabled = !task || Boolean(stage.querySelector("[data-panel]"));
  if (task) {
    scrollTo(0, 0);
    focusWork();
  }
}

function focusWork() {
  const order = [".second-look", ".type-ahead", ".item"];
  order.map((each) => stage.querySelector(each)).find(Boolean)?.focus({ preventScroll: true });
}

function showCount() {
  const unsent = outbox.entries().filter(({ answer }) => answer.label ?? answer.verdict).length;
  if (today !== null) element("today").textContent = today + unsent;
}

function showTrouble(text, { signIn = false } = {}) {
  const unsaved = outbox.entries().length;
  const kept = unsaved ? ` Answers not saved yet: ${unsaved}. This browser keeps them.` : "";
  const notice = element("trouble");
  notice.hidden = !text;
  notice.firstChild.textContent = text ? text + kept : "";
  notice.lastChild.hidden = !signIn;
}

function showRefusal(entry, reason) {
  const notice = Object.assign(document.createElement("p"), { className: "notice error" });
  const dismiss = Object.assign(document.createElement("button"), { textContent: "Dismiss" });
  dismiss.className = "plain";
  dismiss.onclick = () => (notice.remove(), focusWork());
  notice.append(`Not stored: ${entry.summary} on “${entry.excerpt}”. ${reason} `, dismiss);
  element("refusals").append(notice);
}

// Answering

function give(answer, summary) {
  if (!current || stage.ariaBusy === "true") return;
  if (isExpert && performance.now() - changedAt < READING_MS) return;
  const task = current;
  const words = task.view.querySelector(".text, .facts")?.textContent ?? "an image";
  const excerpt = words.trim().replace(/\s+/g, " ").slice(0, 60);
  outbox.put({ answer: { assignment: task.assignment, ...answer }, summary, excerpt, at: Date.now() });
  if (isExpert) {
    // The reply may be the reviews to look at, so the item stays until it comes.
    stage.ariaBusy = "true";
    return sync();
  }
  const hadEarlier = endUndo();
  undoable = { task, timer: setTimeout(() => (endUndo(), sync()), UNDO_MS) };
  element("undo").disabled = false;
  element("last").textContent = `Last: ${summary}`;
  show(upcoming.shift());
  showCount();
  if (hadEarlier || !upcoming.length) sync();
}

function choose(button) {
  const { label, verdict } = button.dataset;
  const extras = isExpert && {
    note: element("note").value,
    gold: element("gold").checked,
    confirmed: Boolean(stage.querySelector(".second-look")),
  };
  give({ label, verdict, ...extras }, `“${label ?? verdict}”`);
}

function endUndo() {
  if (!undoable) return false;
  clearTimeout(undoable.timer);
  undoable = null;
  element("undo").disabled = true;
  return true;
}

function undo() {
  if (!undoable) return;
  const { task } = undoable;
  endUndo();
  element("last").textContent = `Undone: ${outbox.remove(task.assignment)?.summary}`;
  if (current) upcoming.unshift(current);
  const box = task.view.querySelector(".type-ahead");
  if (box) narrowChoices(Object.assign(box, { value: "" }));
  show(task);
  showCount();
}

// Talking to the server

function post(body, options) {
  // Read at every request, because signing in again in another tab replaces it.
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
  return fetch(location.pathname, {
    method: "POST",
    headers: { "X-CSRFToken": token, "Content-Type": "application/json" },
    body: JSON.stringify({ member, guidelines, layout, ...body }),
    redirect: "manual",
    ...options,
  });
}

const known = () => [undoable?.task, current, ...upcoming].filter(Boolean);
const due = () =>
  outbox.entries().map((entry) => entry.answer).filter((each) => each.assignment !== undoable?.task.assignment);

async function sync() {
  clearTimeout(timer);
  isStale = isSyncing;
  if (isSyncing) return;
  isSyncing = true;
  let wait = RETRY_MS;
  try {
    const have = known().map((task) => task.assignment);
    const midnight = new Date(new Date().setHours(0, 0, 0, 0));
    const response = await post({ answers: due(), have, midnight }, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (response.ok) {
      take(await response.json());
      wait = isStale ? 0 : !current || outbox.hasAnyBut(undoable?.task.assignment) ? POLL_MS : null;
    } else if (response.status >= 500 || response.status === 429) {
      showTrouble("The server has a fault. Trying again…");
    } else {
      const isGone = response.status === 404;
      showTrouble(isGone ? "This account is not in the project." : "You are signed out.", { signIn: true });
    }
  } catch {
    showTrouble("The server cannot be reached. Trying again…");
  }
  isSyncing = false;
  if (wait === 0) sync();
  else if (wait) timer = setTimeout(sync, wait);
}

function take(reply) {
  for (const result of reply.results) {
    const entry = outbox.remove(result.assignment);
    if (entry && result.refused) showRefusal(entry, result.refused);
    if (isExpert && result.assignment === current?.assignment) endExpertsTurn(result, entry);
  }
  const mine = new Map(known().map((task) => [task.assignment, task]));
  // The item on the screen stays, whatever has become of its hold: a key may be on its way.
  upcoming = reply.tasks
    .filter(({ assignment }) => assignment !== current?.assignment && !outbox.has(assignment))
    .map((task) => (task.html ? prepare(task, reply.layout) : mine.get(task.assignment)))
    .filter(Boolean);
  layout = reply.layout;
  isDry = reply.tasks.every(({ assignment }) => outbox.has(assignment)) && !(isStale && due().length);
  if (!current) show(upcoming.shift());
  if (reply.guidelines) {
    guidelines = reply.guidelines.version;
    element("guidelines").innerHTML = reply.guidelines.html;
    element("revised").hidden = false;
  }
  today = reply.today;
  showCount();
  showTrouble(reply.halted);
}

function endExpertsTurn(result, entry) {
  stage.ariaBusy = "false";
  if (result.second_look) {
    stage.querySelector(".answers").insertAdjacentHTML("afterbegin", result.second_look);
    changedAt = performance.now();
    return focusWork();
  }
  if (!result.refused) element("last").textContent = `Saved: ${entry.summary}`;
  sessionStorage.removeItem(DRAFT);
  current = null;
}

function keepDraft() {
  const draft = { html: current?.html, note: element("note").value, gold: element("gold").checked };
  if (current) sessionStorage.setItem(DRAFT, JSON.stringify(draft));
}

// The reply may never be read, so the answers stay in the outbox for the next visit to confirm.
function flush(leaving) {
  endUndo();
  if (!leaving && !due().length) return null;
  const options = { keepalive: true, signal: AbortSignal.timeout(TIMEOUT_MS) };
  return post({ answers: due(), wants: leaving ? "release" : "nothing" }, options).catch(() => null);
}

// Input

function press(event) {
  const key = event.key.toLowerCase();
  const isTyping = event.target.matches("textarea, input:not([type=checkbox])");
  const dialog = document.querySelector("dialog[open]");
  if (event.ctrlKey || event.metaKey) {
    return key === "z" && !dialog && !(isTyping && event.target.value) ? element("undo") : null;
  }
  // Plain letters go into the box of classes, so the tools also answer to Alt.
  if (event.altKey) return !dialog && element({ KeyU: "undo", KeyE: "ask", KeyS: "skip" }[event.code]);
  if (isTyping) return key === "enter" && event.target.matches(".type-ahead") ? stage.querySelector(".match") : null;
  if (key === "enter" && event.target.matches("button, a, summary")) return null;
  const scope = dialog ?? document;
  // By the key's place too, because on some layouts the digits need Shift.
  const digit = event.code.match(/^(?:Digit|Numpad)(\d)$/)?.[1];
  const keyed = [...scope.querySelectorAll("[data-key]")].filter((each) => each.checkVisibility() || each.id === "help");
  return keyed.find((each) => each.dataset.key === key) ?? (key.length === 1 && keyed.find((each) => each.dataset.key === digit));
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing || !event.key) return;
  const isTyping = event.target.matches("textarea, input:not([type=checkbox])");
  if (event.repeat) {
    // A held Enter would press the focused button again and again.
    if (event.key === "Enter" || (!isTyping && event.key.length === 1 && event.key !== " ")) event.preventDefault();
    return;
  }
  if (event.key === "Escape" && isTyping && !event.target.closest("dialog")) stage.querySelector(".item")?.focus();
  if (event.key.toLowerCase() === "v" && !isTyping) desk.classList.add("revealed");
  const target = press(event);
  if (!target) return;
  event.preventDefault();
  if (target.matches("textarea")) target.focus();
  else target.click();
});
document.addEventListener("keyup", ({ key }) => key?.toLowerCase() === "v" && desk.classList.remove("revealed"));
addEventListener("blur", () => desk.classList.remove("revealed"));

stage.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  // The second half of a double click would land on the next item, unread.
  if (button && event.detail < 2) choose(button);
});
stage.addEventListener("input", ({ target }) => narrowChoices(target));
element("undo")?.addEventListener("click", undo);
for (const name of ["skip", "ask", "help"]) {
  element(name)?.addEventListener("click", () => element(`${name}-dialog`).showModal());
}
for (const button of document.querySelectorAll("[data-close]")) {
  button.addEventListener("click", () => button.closest("dialog").close());
}
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("close", () => (dialog.querySelector("form")?.reset(), focusWork()));
}
element("skip-dialog").addEventListener("submit", ({ submitter }) => {
  changedAt = 0;
  give({ note: [submitter.value, element("note")?.value].filter(Boolean).join(". ") }, "a skip");
});
for (const id of isExpert ? ["note", "gold"] : []) element(id).addEventListener("input", keepDraft);
element("ask-dialog").addEventListener("submit", () => {
  give({ ask: true, note: element("question").value }, "a request for an expert");
});
document.querySelector("form.account").addEventListener("submit", async (event) => {
  // Once signed out, the page could send nothing more.
  event.preventDefault();
  const isSent = (await flush(true))?.ok || !due().length;
  const warning = "Some answers are not saved. They wait in this browser for your next sign-in.";
  if (!isSent && !confirm(warning)) return sync();
  removeEventListener("pagehide", leave);
  event.target.submit();
});

addEventListener("storage", ({ key, newValue }) => {
  const assignment = outbox.assignmentOf(key);
  if (assignment === null || newValue === null) return;
  upcoming = upcoming.filter((task) => task.assignment !== assignment);
  if (assignment === current?.assignment && !document.hasFocus()) show(null);
});
document.addEventListener("visibilitychange", () => (document.hidden ? flush(false) : sync()));
const leave = () => flush(true);
addEventListener("pagehide", leave);
addEventListener("focus", sync);
addEventListener("online", sync);

sync();
