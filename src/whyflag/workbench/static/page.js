// Talks to the server and puts its answers on the page. The server escapes all text in them.
import { drawTrees } from "./tree.js";

export const $ = (selector) => document.querySelector(selector);

const UNREACHABLE = "The workbench is not running, so that was not saved. Start it again.";
const SECONDS_SHOWN = 6;
let toastTimer;

export async function request(path, body) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(path, options).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (response.ok) return response;
  const kind = response.headers.get("Content-Type") ?? "";
  let message = "That page is no longer available.";
  if (kind.includes("json")) message = (await response.json()).error;
  else if (kind.includes("plain")) message = await response.text();
  throw Object.assign(new Error(message), { status: response.status });
}

export async function fetchHtml(path, body) {
  const text = await (await request(path, body)).text();
  return new DOMParser().parseFromString(text, "text/html");
}

/** Put each of these elements in the place of the one with its id. */
export function swap(elements) {
  const focused = document.activeElement?.id;
  const open = [...document.querySelectorAll("details[open][id]")].map((each) => each.id);
  for (const fresh of [...elements]) {
    const old = document.getElementById(fresh.id);
    // A live region must itself stay, or a screen reader would not announce it.
    if (old.hasAttribute("aria-live")) old.replaceChildren(...fresh.childNodes);
    else old.replaceWith(fresh);
  }
  for (const id of open) document.getElementById(id)?.setAttribute("open", "");
  if (focused && document.activeElement?.id !== focused) {
    document.getElementById(focused)?.focus({ preventScroll: true });
  }
  drawTrees();
}

/** Show the page as the files now are. A view that holds a draft updates itself. */
export async function refresh() {
  const holdsDraft = $("#editor, #trying");
  // The rule that such a view was opened on may be gone.
  const fresh = await fetchHtml(holdsDraft ? location.pathname : location.href);
  const parts = ["history", "notice", ...(holdsDraft ? [] : ["page"])];
  swap(parts.map((id) => fresh.getElementById(id)));
  document.dispatchEvent(new CustomEvent("refreshed", { detail: fresh }));
}

export function toast(message, { error = false, undo = false } = {}) {
  const box = element("div", error ? "bad" : "", element("span", "", sentence(message)));
  if (undo || error) {
    const button = element("button", "small", error ? "Close" : "Undo");
    button.addEventListener("click", () => (error ? box.remove() : $("#undo").click()));
    box.append(button);
  }
  $("#toast").replaceChildren(box);
  clearTimeout(toastTimer);
  if (!error) toastTimer = setTimeout(() => box.remove(), SECONDS_SHOWN * 1000);
}

export function report(error) {
  toast(error.message, { error: true });
}

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function sentence(message) {
  return /^[a-z]+ /.test(message) ? message[0].toUpperCase() + message.slice(1) : message;
}
