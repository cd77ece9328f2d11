// Draws each `[data-tree]` as words and arcs. Text reaches the page only as text nodes.
import { layOut } from "./layout.js";

const LEVEL = 23;
const WORD_HEIGHT = 28;
const NOTE_HEIGHT = 15;
const widths = new WeakMap();
const watcher = new ResizeObserver((entries) => {
  requestAnimationFrame(() => entries.forEach(({ target }) => draw(target)));
});

export function drawTrees() {
  watcher.disconnect();
  for (const tree of document.querySelectorAll("[data-tree]")) {
    draw(tree);
    if (!tree.matches(".pattern")) watcher.observe(tree);
  }
}

/** Show what is matched (`data-marks`) and what is chosen (`data-chosen`). */
export function paint(tree) {
  const [marks, chosen] = [tree.dataset.marks, tree.dataset.chosen].map((json) => JSON.parse(json ?? "{}"));
  for (const part of tree.querySelectorAll("[data-kind]")) {
    const has = (some) => (some[part.dataset.kind] ?? []).includes(Number(part.dataset.id));
    part.classList.toggle("matched", has(marks));
    if (tree.matches(".clickable")) part.setAttribute("aria-pressed", has(chosen));
    // Arcs share their stems, and a marked one must lie on top.
    if (part.matches(".stem") && (has(marks) || has(chosen))) {
      part.parentNode.querySelector(".label").before(part);
    }
  }
}

function draw(tree) {
  const width = (tree.closest(".patterns") ?? tree).clientWidth - (tree.matches(".pattern") ? 26 : 0);
  if (!tree.isConnected || widths.get(tree) === width) return;
  widths.set(tree, width);
  const isClickable = tree.matches(".clickable");
  const lines = layOut(JSON.parse(tree.dataset.tree), width, getComputedStyle(tree).fontFamily);
  tree.replaceChildren(...lines.map((line) => drawLine(line, isClickable)));
  tree.setAttribute("role", "group");
  tree.setAttribute("aria-label", isClickable ? "Words and arcs. Move with the arrow keys." : "Words and arcs");
  tree.querySelector(".word[tabindex]")?.setAttribute("tabindex", 0);
  paint(tree);
}

function drawLine({ words, arcs, width }, isClickable) {
  const levels = Math.max(0, ...arcs.map((arc) => arc.level));
  const base = levels ? levels * LEVEL + 12 : 2;
  const height = base + WORD_HEIGHT + 3 + (words.some((word) => word.note) ? NOTE_HEIGHT : 0);
  const part = (kind, className, id, name, ...children) => {
    const role = isClickable ? { role: "button", tabindex: -1 } : { role: "img" };
    const attributes = { class: className, "data-kind": kind, "data-id": id, "aria-label": name };
    return shape("g", { ...attributes, ...role }, ...children);
  };
  const line = shape("svg", { width: Math.ceil(width), height });
  for (const arc of arcs) {
    const { from, to, label } = arc;
    const [top, middle, turn] = [base - arc.level * LEVEL, (from + to) / 2, Math.sign(to - from) * 7];
    const d = arc.isTag
      ? `M${to} ${top}V${base - 6}`
      : `M${from} ${base}V${top + 7}q0 -7 ${turn} -7H${to - turn}q${turn} 0 ${turn} 7V${base - 6}`;
    const target = words.find((word) => word.id === arc.dependent).text;
    // The line can be clicked too, but the label is what keys and screen readers reach.
    line.prepend(
      shape(
        ...["g", { class: "arc stem", "data-kind": "arcs", "data-id": arc.id, "aria-hidden": true }],
        shape("path", { d, class: "reach" }),
        shape("path", { d, class: "line" }),
        shape("path", { d: `M${to - 3.5} ${base - 7}h7l-3.5 6z`, class: "tip" }),
      ),
    );
    const drawn = part(
      ...["arcs", arc.isTag ? "arc label tag" : "arc label", arc.id, `${label}: ${target}`],
      shape("title", {}, arc.relation ? `:${arc.relation}` : label),
      shape("rect", { x: middle - arc.width / 2, y: top - 9, width: arc.width, height: 18, rx: 9 }),
      shape("text", { x: middle, y: top + 4 }, label),
    );
    drawn.dataset.dependent = arc.dependent;
    line.append(drawn);
  }
  for (const { id, x, width, shown, note, text, kind } of words) {
    const left = x - width / 2;
    line.append(
      part(
        ...["nodes", "word", id, text],
        shape("title", {}, kind ? `${text}: ${kind}` : text),
        shape("rect", { x: left, y: base, width, height: WORD_HEIGHT, rx: 6 }),
        shape("path", { d: `M${left + 8} ${base + 23}h${width - 16}`, class: "underline" }),
        shape("text", { x, y: base + 19 }, shown),
        shape("text", { x, y: base + WORD_HEIGHT + 13, class: "note" }, note),
      ),
    );
  }
  return line;
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** Left and right go through the words; up and down, through the arcs that end at one. */
function neighbour(tree, part, key) {
  const words = [...tree.querySelectorAll(".word")];
  const id = part.dataset.dependent ?? part.dataset.id;
  const at = words.findIndex((word) => word.dataset.id === id);
  const column = [words[at], ...[...tree.querySelectorAll(`[data-dependent="${id}"]`)].reverse()];
  return {
    ArrowLeft: words[at - 1],
    ArrowRight: words[at + 1],
    ArrowUp: column[column.indexOf(part) + 1],
    ArrowDown: column[column.indexOf(part) - 1],
    Home: words[0],
    End: words.at(-1),
  }[key];
}

document.addEventListener("keydown", (event) => {
  const part = event.target.closest(".clickable [data-kind]");
  if (!part || event.ctrlKey || event.metaKey || event.altKey) return;
  if (/^(Arrow|Home|End|Enter| )/.test(event.key)) event.preventDefault();
  if (["Enter", " "].includes(event.key)) part.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  const tree = part.closest(".tree");
  const next = neighbour(tree, part, event.key);
  if (next) {
    tree.querySelector('[tabindex="0"]').setAttribute("tabindex", -1);
    next.setAttribute("tabindex", 0);
    next.focus();
  }
});
