// What every view shares: edits, keys, filters, downloads, and word of changes made elsewhere.
import { $, element, fetchHtml, refresh, report, request, swap, toast } from "./page.js";
import { drawTrees } from "./tree.js";

const SECONDS_BETWEEN_CHECKS = 2;
const root = document.documentElement;
let isBusy = false;

/** One edit at a time: a key pressed too soon would label a post that nobody has seen. */
async function edit(source, fields = {}) {
  if (isBusy) return;
  isBusy = true;
  root.classList.add("busy");
  try {
    const { post: path, body } = source.dataset;
    const { message } = await (await request(path, { ...JSON.parse(body), ...fields })).json();
    await refresh();
    if (message) toast(message, { undo: !/undo|redo/.test(path) });
  } catch (error) {
    // A form keeps what was typed into it.
    if (error.status === 409 && !source.matches("form")) await refresh().catch(() => {});
    report(error);
  } finally {
    isBusy = false;
    root.classList.remove("busy");
  }
}

async function disclose(button) {
  const target = document.getElementById(button.getAttribute("aria-controls"));
  if (target.hidden) {
    const fresh = await fetchHtml(button.dataset.load, JSON.parse(button.dataset.body));
    target.replaceChildren(...fresh.body.childNodes);
  }
  target.hidden = !target.hidden;
  button.setAttribute("aria-expanded", !target.hidden);
}

/** Fetched first, so that a refusal is a message and not a broken file. */
async function download(link) {
  link.closest("[popover]")?.hidePopover();
  const response = await request(link.href);
  const saver = element("a", "");
  saver.href = URL.createObjectURL(await response.blob());
  saver.download = new URL(link.href).pathname.split("/").pop();
  saver.click();
  const warnings = JSON.parse(response.headers.get("Whyflag-Warnings"));
  if (warnings.length) toast(`Exported, but: ${warnings.join(". ")}`, { error: true });
}

let latestFilter = 0;
async function filter(form) {
  const mine = ++latestFilter;
  const address = `${form.action}?${new URLSearchParams(new FormData(form))}`;
  root.classList.add("busy");
  const fresh = await fetchHtml(address).finally(() => root.classList.remove("busy"));
  if (mine !== latestFilter) return;
  history.replaceState(null, "", address);
  // The search box stays, since more may have been typed into it meanwhile.
  const parts = fresh.querySelectorAll("[data-filtered]");
  swap(parts.length ? parts : [fresh.getElementById("page")]);
}

function prefer(name, value) {
  root.dataset[name] = value;
  $("#blur").setAttribute("aria-pressed", root.dataset.blur === "on");
  try {
    localStorage.setItem(name, value);
  } catch {
    // Storage is switched off.
  }
}

async function checkForChanges() {
  if (isBusy || document.hidden || root.classList.contains("saving")) return;
  const seen = $("#history").dataset;
  const now = await request("/api/status").then((response) => response.json(), () => null);
  if (isBusy || root.classList.contains("saving") || seen !== $("#history").dataset) return;
  $("#notice .stale")?.remove();
  if (now?.revision === seen.revision && now.problem === seen.problem) return;
  const typed = (field) => field.value !== field.defaultValue;
  const isTyping = [...document.querySelectorAll("form[data-post] :is(input, textarea)")].some(typed);
  if (now && !isTyping) {
    await refresh();
    if (!now.problem) toast("Updated with a change from another tab or an editor.");
  } else {
    const message = now
      ? "Something was changed in another tab or an editor. Reload to see it."
      : "The workbench is not answering. All that it saved is safe; start it again to go on.";
    $("#notice").append(element("div", "banner stale", message));
  }
}

document.addEventListener("click", (event) => {
  const target = event.target.closest("button, a");
  if (target?.matches("button[data-post]")) edit(target);
  else if (target?.matches("[data-load]")) disclose(target).catch(report);
  else if (target?.matches("[data-keep]")) $("#keepers").elements.post.value = target.dataset.keep;
  else if (target?.matches("a[download]")) {
    event.preventDefault();
    download(target).catch(report);
  }
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  event.preventDefault();
  if (form.matches("[data-post]")) edit(form, Object.fromEntries(new FormData(form)));
  else if (form.matches("[data-filters]")) filter(form).catch(report);
});

let filterTimer;
document.addEventListener("input", ({ target }) => {
  if (!target.form?.matches("[data-filters]")) return;
  clearTimeout(filterTimer);
  const delay = target.type === "search" ? 200 : 0;
  filterTimer = setTimeout(() => filter(target.form).catch(report), delay);
});

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  if (isTyping || event.altKey || event.repeat) return;
  let key = event.key;
  if (event.ctrlKey || event.metaKey) key = key.toLowerCase() === "z" && (event.shiftKey ? "U" : "u");
  const target = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
  if (!target) return;
  event.preventDefault();
  if (target.matches("a, button")) target.click();
  else if (target === document.activeElement) target.blur();
  else target.focus();
});

$("#blur").addEventListener("click", () => prefer("blur", root.dataset.blur === "on" ? "off" : "on"));
$("#blur").setAttribute("aria-pressed", root.dataset.blur === "on");
$("#theme").addEventListener("click", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  prefer("theme", (root.dataset.theme ?? system) === "dark" ? "light" : "dark");
});

setInterval(() => checkForChanges().catch(report), SECONDS_BETWEEN_CHECKS * 1000);
document.addEventListener("visibilitychange", () => checkForChanges().catch(report));
drawTrees();
const saved = sessionStorage.getItem("saved");
sessionStorage.removeItem("saved");
if (saved) toast(saved, { undo: true });
