// One key answers the item on the screen and shows the next, which is already here. An answer
// waits a moment in case of an undo, and is then sent until the server has acknowledged it.

import { fitKeysToItem, focusWork } from "./keys.js";
import { Outbox } from "./outbox.js";
import { clearBox, narrowChoices } from "./type-ahead.js";

const UNDO_MS = 3000;
// Another tab's answer is past its undo by now.
const ORPHANED_MS = 5000;
const POLL_MS = 3000;
const BLUR_POLL_MS = 5000;
const RETRY_MS = 2000;
const TIMEOUT_MS = 20000;
// An expert has no undo, so a key that follows a new screen this closely is taken for a slip.
const READING_MS = 400;
const TINY_IMAGE = 128;

const element = (id) => document.getElementById(id);
const workspace = element("workspace");
const stage = element("task");
const member = Number(workspace.dataset.member);
const isExpert = workspace.dataset.queue === "expert";
const outbox = new Outbox(`${member} ${workspace.dataset.queue}`, isExpert ? 0 : ORPHANED_MS);

let current = null;
let lastShown = null;
let upcoming = [];
// Items whose first answer, from a tab that was closed, the expert has yet to confirm.
const unconfirmed = [];
let undoable = null;
let isSyncing = false;
let isStale = false;
let isDry = false;
let timer = null;
let today = null;
let layout = null;
let changedAt = 0;
let guidelines = Number(workspace.dataset.guidelines);

// Showing

function prepare({ assignment, html }, version) {
  const view = document.createElement("div");
  // The server's template has escaped the item's text.
  view.innerHTML = html;
  for (const image of view.querySelectorAll("img")) {
    const sharpen = () => image.classList.toggle("tiny", image.naturalWidth < TINY_IMAGE);
    image.decode().then(sharpen, () => {});
  }
  return { assignment, view, version };
}

function show(task) {
  current = task ?? null;
  changedAt = performance.now();
  if (task) {
    element("rearranged").hidden = [undefined, task.version].includes(lastShown?.version);
    lastShown = task;
  }
  if (isExpert) showDraft();
  // A reason or a question that was meant for the last item must not land on this one.
  element("skip-dialog").close();
  element("ask-dialog").close();
  stage.replaceChildren(...(task ? [task.view] : []));
  stage.dataset.assignment = task?.assignment ?? "";
  setBusy(false);
  workspace.classList.remove("revealed");
  element("empty").hidden = Boolean(task) || !isDry;
  element("waiting").hidden = Boolean(task) || isDry;
  element("skip").disabled = !task;
  if (!isExpert) element("ask").disabled = !task || Boolean(stage.querySelector("[data-panel]"));
  if (task) {
    fitKeysToItem();
    scrollTo(0, 0);
    followScreen();
  }
}

// The rest of a note that is being written would otherwise be read as commands.
function followScreen() {
  if (document.activeElement !== element("note")) focusWork();
}

function setBusy(isBusy) {
  stage.ariaBusy = String(isBusy);
  // A change would reach no answer.
  if (isExpert) element("note").readOnly = element("gold").disabled = isBusy || !current;
}

// An expert's note and tick are kept until their answer is stored, also over a closed tab.
const draftKey = (assignment) => `reviewflow draft ${member} ${assignment}`;
const draftOnShow = () => ({ note: element("note").value, gold: element("gold").checked });

function showDraft() {
  const draft = current && JSON.parse(localStorage.getItem(draftKey(current.assignment)));
  element("note").value = draft?.note ?? current?.view.querySelector(".second-look")?.dataset.note ?? "";
  element("gold").checked = draft?.gold ?? false;
}

function keepDraft() {
  localStorage.setItem(draftKey(current.assignment), JSON.stringify(draftOnShow()));
}

function showSettings(reply) {
  if ("blur" in reply) workspace.classList.toggle("blurred", reply.blur);
  if (reply.guidelines) {
    guidelines = reply.guidelines.version;
    element("guidelines").innerHTML = reply.guidelines.html;
    element("revised").hidden = false;
  }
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
  const note = entry.answer.note ? `Your note was: “${entry.answer.note}” ` : "";
  notice.append(`Not stored: ${entry.summary} on “${entry.excerpt}”. ${reason} ${note}`, dismiss);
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
  clearBox(stage.querySelector(".type-ahead"));
  if (isExpert) {
    // The reply may be the reviews to look at, so the item stays until it comes.
    setBusy(true);
    focusWork();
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
  const extras = isExpert && { ...draftOnShow(), confirmed: Boolean(stage.querySelector(".second-look")) };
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
  show(task);
  showCount();
}

// Talking to the server

const isBlurred = () => workspace.classList.contains("blurred");

function post(body, options) {
  // Read at every request, because signing in again in another tab replaces it.
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
  return fetch(location.pathname, {
    method: "POST",
    headers: { "X-CSRFToken": token, "Content-Type": "application/json" },
    body: JSON.stringify({ member, guidelines, layout, blur: isBlurred(), ...body }),
    redirect: "manual",
    ...options,
  });
}

const known = () => [undoable?.task, current, ...unconfirmed, ...upcoming].filter(Boolean);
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
      showTrouble(isGone ? "You are not in the project, or it was deleted." : "You are signed out.", { signIn: true });
    }
  } catch {
    showTrouble("The server cannot be reached. Trying again…");
  }
  isSyncing = false;
  if (wait === 0) sync();
  else timer = wait ? setTimeout(sync, wait) : setTimeout(watchForBlur, BLUR_POLL_MS);
}

// The next images are already here, so blur cannot wait for the next answer. This renews no hold.
async function watchForBlur() {
  timer = setTimeout(watchForBlur, BLUR_POLL_MS);
  if (document.hidden || isBlurred() || !known().some((task) => task.view.querySelector("img"))) return;
  const asking = post({ wants: "nothing" }, { signal: AbortSignal.timeout(BLUR_POLL_MS) });
  showSettings(await asking.then((response) => response.json()).catch(() => ({})));
}

function take(reply) {
  showSettings(reply);
  for (const result of reply.results) {
    const entry = outbox.remove(result.assignment);
    if (entry && result.refused) showRefusal(entry, result.refused);
    if (isExpert) endExpertsTurn(result, entry, reply.layout);
  }
  const mine = new Map(known().map((task) => [task.assignment, task]));
  // The item on the screen stays, whatever has become of its hold: a key may be on its way.
  const placed = [current, ...unconfirmed].map((task) => task?.assignment);
  upcoming = reply.tasks
    .filter(({ assignment }) => !placed.includes(assignment) && !outbox.has(assignment))
    .map((task) => (task.html ? prepare(task, reply.layout) : mine.get(task.assignment)))
    .filter(Boolean);
  layout = reply.layout;
  isDry = reply.tasks.every(({ assignment }) => outbox.has(assignment)) && !(isStale && due().length);
  if (!current) show(unconfirmed.shift() ?? upcoming.shift());
  today = reply.today;
  showCount();
  showTrouble(reply.halted);
}

function endExpertsTurn({ assignment, second_look: html, refused }, entry, version) {
  const isShown = assignment === current?.assignment;
  if (!html) {
    if (!refused) element("last").textContent = `Saved: ${entry.summary}`;
    localStorage.removeItem(draftKey(assignment));
    if (isShown) current = null;
    return;
  }
  const task = prepare({ assignment, html }, version);
  if (!isShown) return unconfirmed.push(task);
  stage.querySelector(".second-look")?.remove();
  stage.querySelector(".answers").prepend(task.view.querySelector(".second-look"));
  setBusy(false);
  changedAt = performance.now();
  followScreen();
}

// The reply may never be read, so the answers stay in the outbox for the next visit to confirm.
function flush(leaving) {
  endUndo();
  if (!leaving && !due().length) return null;
  const options = { keepalive: true, signal: AbortSignal.timeout(TIMEOUT_MS) };
  return post({ answers: due(), wants: leaving ? "release" : "nothing" }, options).catch(() => null);
}

// Input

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
