// What each key does on the review page. Where a class is typed, every character is text,
// wherever the focus is, and the tools need a modifier that types nothing. Elsewhere, a character
// that is no key shows that somebody is typing, and the rest of their text is ignored.

import { clearBox } from "./type-ahead.js";

// A Mac's Option key types letters and accents, as AltGr does elsewhere.
const isMac = /^(Mac|iP)/.test(navigator.platform);
const MODIFIER = isMac ? { label: "Ctrl", aria: "Control" } : { label: "Alt", aria: "Alt" };
// More than any line's height. Two pages overlap by this much, so every line is seen whole.
const LINE_PX = 40;
// The code of a key that belongs to an accent or an input method.
const COMPOSING = 229;
// Keys that follow each other more closely than this may be one text.
const TYPING_MS = 1000;

const workspace = document.getElementById("workspace");
const stage = document.getElementById("task");

let areClassesTyped = false;
// The key that gave the last command. Holding it must neither repeat that nor type.
let commandKey = null;
let typedAt = -Infinity;
let lastUse = { control: null, at: -Infinity };

// This lasts until the next item, so that what is typed between two items is no command either.
export function fitKeysToItem() {
  const hasBox = Boolean(stage.querySelector(".type-ahead"));
  if (hasBox === areClassesTyped) return;
  areClassesTyped = hasBox;
  for (const hint of document.querySelectorAll("[data-tool]")) {
    hint.textContent = (hasBox ? `${MODIFIER.label} ` : "") + hint.dataset.tool;
  }
  for (const tool of workspace.querySelectorAll(".tools [data-key]")) {
    tool.ariaKeyShortcuts = (hasBox ? `${MODIFIER.aria}+` : "") + tool.dataset.key;
  }
}

export function focusWork() {
  const order = [".type-ahead", ".second-look", ".item"];
  order.map((each) => stage.querySelector(each)).find(Boolean)?.focus({ preventScroll: true });
}

const isTextBox = (element) => element.matches("textarea, input:not([type=checkbox])");
const isCharacter = (key) => [...key].length === 1;
const isAltGraph = (event) => event.getModifierState("AltGraph") || (event.ctrlKey && event.altKey);
const typesText = (event) => isAltGraph(event) || !(event.ctrlKey || event.metaKey || (event.altKey && !isMac));
const hasModifier = (event) => !typesText(event) && !event.metaKey && (isMac ? event.ctrlKey : event.altKey);

// A keyboard for another alphabet has no Latin letters, so there a key goes by its place.
function nameOf({ key, code }) {
  const isOtherAlphabet = /^(?!\p{Script=Latin})\p{L}$/u.test(key) && code.startsWith("Key");
  return (isOtherAlphabet ? code.slice(3) : key).toLowerCase();
}

function useControl(scope, name) {
  const control = scope.querySelector(`[data-key="${CSS.escape(name)}"]`);
  if (control?.matches("textarea")) control.focus();
  else control?.click();
  if (control) lastUse = { control, at: performance.now() };
  return Boolean(control);
}

function useTool(name) {
  if (name !== "v") return [...document.querySelectorAll(".tools, aside")].some((each) => useControl(each, name));
  workspace.classList.add("revealed");
  return true;
}

function useChoice(scope, event) {
  // By the key's place too, because on some layouts the digits need Shift.
  const digit = isCharacter(event.key) && !/\d/.test(event.key) && event.code.match(/^Digit(\d)$/)?.[1];
  return useControl(scope, nameOf(event)) || (Boolean(digit) && useControl(scope, digit));
}

function useBox(box, event) {
  const { key } = event;
  if (key === "Escape") {
    clearBox(box);
    box.focus({ preventScroll: true });
  } else if (key === "Enter" && box.value.trim()) {
    stage.querySelector(".match")?.click();
  } else if (key === "Enter") {
    useControl(stage, "enter");
  } else if (key === "?" && !box.value && !stage.querySelector('[data-label*="?"]')) {
    // No class could be meant.
    useTool(key);
  } else {
    const isText = (isCharacter(key) && key !== " ") || ["Backspace", "Dead", "Process"].includes(key);
    if (isText) box.focus({ preventScroll: true });
    return false;
  }
  return true;
}

function useUnlessTyping(event, use) {
  const { key } = event;
  const isTyping = performance.now() - typedAt < TYPING_MS && (isCharacter(key) || key === "Enter");
  if (!isTyping && use()) return true;
  // A digit for no class is only a slip, and a space presses the button that has the focus.
  if (!isCharacter(key) || /[\d ]/.test(key)) return isTyping;
  typedAt = performance.now();
  // The word's first letter has made a tick.
  if (typedAt - lastUse.at < TYPING_MS && lastUse.control.checked) lastUse.control.click();
  document.getElementById("last").textContent = "Typed words do nothing here. Use the keys on the buttons.";
  return true;
}

// Whether the key was dealt with.
function press(event) {
  const { key, target } = event;
  const dialog = document.querySelector("dialog[open]");
  if (dialog) {
    const isOurs = !isTextBox(target) && (typesText(event) || hasModifier(event));
    return isOurs && useUnlessTyping(event, () => useChoice(dialog, event));
  }
  if (!typesText(event)) {
    const isUndo = nameOf(event) === "z" && (event.ctrlKey || event.metaKey);
    if (isUndo) return !(isTextBox(target) && target.value) && useTool("u");
    return hasModifier(event) && useTool(nameOf(event));
  }
  if (target.matches("textarea")) {
    if (key !== "Escape") return false;
    target.blur();
    focusWork();
    return true;
  }
  if (key === "Enter" && target.matches("button, a, summary")) return false;
  const box = stage.querySelector(".type-ahead");
  if (areClassesTyped) return Boolean(box) && useBox(box, event);
  return !event.altKey && useUnlessTyping(event, () => useTool(nameOf(event)) || useChoice(stage, event));
}

// The browser's own page is as high as the window, although the answers cover a part of that.
function scroll(event) {
  const { key, target } = event;
  if (event.altKey || event.ctrlKey || event.metaKey || target.closest("textarea, dialog")) return false;
  const isSpace = key === " " && !target.matches("input, button");
  const pages = isSpace ? (event.shiftKey ? -1 : 1) : { PageDown: 1, PageUp: -1 }[key];
  const direction = pages ?? (target.matches(".type-ahead") && { ArrowDown: 1, ArrowUp: -1 }[key]);
  if (!direction) return false;
  const step = (height) => direction * (pages ? Math.max(height - LINE_PX, LINE_PX / 2) : LINE_PX);
  // The item moves once the guidelines or the reviews have reached their end.
  const pane = target.closest("aside") ?? stage.querySelector(".second-look");
  const before = pane?.scrollTop;
  pane?.scrollBy(0, step(pane.clientHeight));
  if (pane?.scrollTop === before) {
    const covers = [...workspace.querySelectorAll("#notices, .answers, .tools")];
    scrollBy(0, step(covers.reduce((height, each) => height - each.offsetHeight, innerHeight)));
  }
  return true;
}

document.addEventListener("keydown", (event) => {
  if (!event.key || event.isComposing) return;
  // Safari ends a composition before it reports the Enter that did so.
  if (event.keyCode === COMPOSING && isTextBox(event.target)) return;
  if (scroll(event)) {
    event.preventDefault();
  } else if (event.repeat) {
    // A held Enter would press the focused button again and again.
    if (event.key === "Enter" || event.code === commandKey) event.preventDefault();
  } else {
    commandKey = press(event) ? event.code : null;
    if (commandKey !== null) event.preventDefault();
  }
});
document.addEventListener("keyup", () => workspace.classList.remove("revealed"));
addEventListener("blur", () => workspace.classList.remove("revealed"));
