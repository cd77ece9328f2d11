// The rule editor. The form is the draft; clicks write patterns into it, and the server previews it.
import { Choice } from "./choice.js";
import { $, fetchHtml, refresh, report, request, swap, toast } from "./page.js";
import { paint } from "./tree.js";

const TYPING_PAUSE = 60;
const form = $("#draft");
const fields = form.elements;
let lists = JSON.parse($("#editor").dataset.lists);
let subject = {};
let choices = {};
let shown = 3;
let savedDraft;
let isLeaving = false;
let queue = Promise.resolve();

const draft = () => Object.fromEntries(new FormData(form));
const part = () => $("#part :checked").value;
const linesOf = (name) => fields[name].value.split("\n").filter((line) => line.trim());

/** Steps run in turn, so that a slow answer never overtakes a later one. */
function inTurn(step) {
  queue = queue.then(step).catch(report);
}

let isPreviewDue = false;
function preview() {
  if (isPreviewDue) return;
  isPreviewDue = true;
  inTurn(async () => {
    isPreviewDue = false;
    const fresh = await fetchHtml("/rule/preview", { ...subject, draft: draft(), shown });
    const error = fresh.querySelector("[data-error]")?.dataset.error;
    swap(fresh.body.children);
    for (const name of ["match", "unless", "name", "evidence"]) {
      fields[name].setAttribute("aria-invalid", name === error);
    }
    if (error === "evidence") $("#more").open = true;
    $("#editor").classList.toggle("invalid", Boolean(error));
    choices.match.tree.dataset.marks = $("#verdict").dataset.marks ?? "{}";
    paint(choices.match.tree);
  });
}

function load(wanted) {
  inTurn(async () => {
    swap((await fetchHtml("/rule/post", { ...wanted, label: fields.label.value })).body.children);
    const post = $("#subject").dataset.subject;
    subject = post ? { post } : wanted;
    const tree = $("#subject .tree");
    choices = { match: new Choice(tree), unless: new Choice(tree) };
    showChoice();
    preview();
  });
}

function showChoice() {
  $("#editor").dataset.part = part();
  choices[part()].show($("#chosen"), lists);
}

/** Put the choice's patterns in the place of those that it wrote before. Other lines stay. */
function writeChoice() {
  const [name, choice, asked] = [part(), choices[part()], subject];
  inTurn(async () => {
    const others = () => linesOf(name).filter((line) => !choice.lines.includes(line));
    const taken = [...others().join(" ").matchAll(/\((\w+) \//g)].map((found) => found[1]);
    const clicks = { words: Object.fromEntries(choice.words), arcs: [...choice.arcs], taken };
    const lines = await (await request("/rule/patterns", { ...asked, ...clicks })).json();
    fields[name].value = [...others(), ...lines].join("\n");
    choice.lines = lines;
    preview();
  });
}

/** Once a person changes the clicked patterns by hand, those are theirs and the clicks are let go. */
function releaseChoice(name) {
  const choice = choices[name];
  if (!choice || choice.lines.every((line) => linesOf(name).includes(line))) return;
  choices[name] = new Choice(choice.tree);
  showChoice();
}

function save() {
  inTurn(async () => {
    if (isLeaving) return;
    document.documentElement.classList.add("saving");
    try {
      const body = { ...subject, draft: draft(), keep: $("#keep").checked };
      sessionStorage.setItem("saved", (await (await request("/api/rules/save", body)).json()).message);
      leave();
    } catch (error) {
      document.documentElement.classList.remove("saving");
      if (error.status !== 409 || !fields.original.value) throw error;
      $("#conflict span").textContent = error.message;
      $("#conflict").hidden = false;
      $("#conflict").scrollIntoView({ block: "center" });
    }
  });
}

/** Back to the list that the editor was opened from, with its filters. */
function leave() {
  isLeaving = true;
  const from = document.referrer && new URL(document.referrer);
  location.assign(from && ["/posts", "/suggestions"].includes(from.pathname) ? from : "/");
}

async function makeList() {
  const words = [...document.querySelectorAll("#fillers :checked")].map((box) => box.dataset.word);
  const { variable } = $("#fillers").dataset;
  const body = { draft: draft(), variable, words, name: $("#list-name").value };
  const { message, match } = await (await request("/api/rules/refine", body)).json();
  fields.match.value = match;
  $("#fillers").replaceChildren();
  releaseChoice("match");
  await refresh();
  toast(message);
}

const buttons = {
  "#cancel": leave,
  "#another": () => load({ after: subject.post ?? "" }),
  "#make-list": () => inTurn(makeList),
  "#close-fillers": () => $("#fillers").replaceChildren(),
  "#reload": () => {
    isLeaving = true;
    location.reload();
  },
  "#save-new": () => {
    if (fields.name.value === fields.original.value) fields.name.value = "";
    fields.original.value = "";
    save();
  },
  "[data-more]": () => {
    shown = Math.min(200, shown + 15);
    preview();
  },
  "[data-use]": ({ use, wrong }) => {
    $(`#part [value=${wrong ? "unless" : "match"}]`).checked = true;
    load({ post: use });
    $("#page").scrollIntoView();
  },
  "[data-exception]": ({ exception }) => {
    fields.unless.value = [...linesOf("unless"), exception].join("\n");
    $("#save").focus({ preventScroll: true });
    preview();
  },
  "[data-refine]": ({ refine }) =>
    inTurn(async () => {
      swap((await fetchHtml("/rule/fillers", { draft: draft(), variable: refine })).body.children);
      $("#list-name")?.focus();
    }),
  ".clickable [data-kind]": ({ kind, id }) => {
    choices[part()][kind === "nodes" ? "toggleWord" : "toggleArc"](Number(id));
    showChoice();
    writeChoice();
  },
};

$("#editor").addEventListener("click", (event) => {
  for (const [selector, act] of Object.entries(buttons)) {
    const target = event.target.closest(selector);
    if (!target) continue;
    event.preventDefault();
    return act(target.dataset);
  }
});

let typingTimer;
form.addEventListener("input", ({ target }) => {
  if (!target.name) return;
  releaseChoice(target.name);
  clearTimeout(typingTimer);
  typingTimer = setTimeout(preview, TYPING_PAUSE);
});
form.addEventListener("submit", () => (document.activeElement.id === "list-name" ? inTurn(makeList) : save()));
$("#part").addEventListener("change", showChoice);
$("#other").addEventListener("submit", () => load({ text: $("#sentence").value }));
$("#chosen").addEventListener("change", ({ target }) => {
  choices[part()].words.set(Number(target.dataset.word), target.value);
  writeChoice();
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) save();
});
document.addEventListener("refreshed", ({ detail: fresh }) => {
  lists = JSON.parse(fresh.getElementById("editor").dataset.lists);
  showChoice();
  preview();
});
addEventListener("beforeunload", (event) => {
  if (!isLeaving && JSON.stringify(draft()) !== savedDraft) event.preventDefault();
});

// A suggestion to edit comes in the address's fragment.
const handed = new URLSearchParams(location.hash.slice(1));
for (const name of ["match", "unless", "evidence"]) if (handed.has(name)) fields[name].value = handed.get(name);
savedDraft = JSON.stringify(draft());
const tried = sessionStorage.getItem("tried");
sessionStorage.removeItem("tried");
load(tried ? { text: tried } : { post: $("#editor").dataset.subject });
