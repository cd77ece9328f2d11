// Tries a text as it is typed. The explainers take longer, and follow.
import { $, fetchHtml, report, swap } from "./page.js";

const TYPING_PAUSE = 500;
const form = $("#trying");
const box = $("#text");
let latest = 0;
let timer;

function subject() {
  const { subject: post } = form.dataset;
  return post && box.value === box.defaultValue ? { post } : { text: box.value };
}

async function run() {
  clearTimeout(timer);
  const [mine, asked] = [++latest, subject()];
  for (const path of ["/try/result", "/try/explainers"]) {
    const fresh = await fetchHtml(path, asked);
    if (mine !== latest) return;
    swap(fresh.body.children);
    if (!$("#explainers [aria-busy]")) return;
  }
}

const start = () => run().catch(report);
form.addEventListener("submit", start);
document.addEventListener("refreshed", start);
box.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(start, TYPING_PAUSE);
});
box.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) start();
});
document.addEventListener("click", ({ target }) => {
  // Handed to the editor outside the address, so that it stays out of the browser's history.
  if (target.closest("#result a") && subject().text) sessionStorage.setItem("tried", box.value);
});
if (box.value || form.dataset.subject) start();
