// The words and arcs that are chosen in one tree. The server turns them into patterns.
import { element } from "./page.js";
import { paint } from "./tree.js";

export class Choice {
  words = new Map(); // from a word's id to what it stands for
  arcs = new Set();
  lines = []; // the patterns that this choice last wrote into its field

  constructor(tree) {
    this.tree = tree;
    this.drawing = JSON.parse(tree.dataset.tree);
  }

  /** A word brings its arcs to the words that are chosen already. */
  toggleWord(id) {
    const isChosen = !this.words.delete(id);
    if (isChosen) this.words.set(id, "lemma");
    for (const arc of this.drawing.arcs.filter((each) => [each.head, each.dependent].includes(id))) {
      if (this.words.has(arc.head) && this.words.has(arc.dependent)) this.arcs.add(arc.id);
      else this.arcs.delete(arc.id);
    }
  }

  /** An arc brings both its words, and leaves them when it goes. */
  toggleArc(id) {
    if (this.arcs.delete(id)) return;
    this.arcs.add(id);
    const { head, dependent } = this.drawing.arcs.find((arc) => arc.id === id);
    for (const end of [head, dependent]) if (!this.words.has(end)) this.words.set(end, "lemma");
  }

  /** Mark the tree, and put a menu for each chosen word into `box`. */
  show(box, lists) {
    this.tree.dataset.chosen = JSON.stringify({ nodes: [...this.words.keys()], arcs: [...this.arcs] });
    paint(this.tree);
    const chosen = this.drawing.nodes.filter((node) => this.words.has(node.id));
    box.replaceChildren(...chosen.map((node) => this.#menu(node, lists)));
  }

  #menu({ id, text, lemma, kind }, lists) {
    const readings = [
      ["lemma", kind ? `any form of “${lemma}”` : `only “${lemma}”`],
      ...(kind ? [["form", `only “${text}”`], ["pos", `any ${kind}`]] : []),
      ["any", "any word"],
      ...lists.map((name) => [`$${name}`, `the list ${name}`]),
    ];
    const options = readings.map(([value, name]) => new Option(name, value));
    const menu = element("select", "", ...options);
    menu.value = this.words.get(id);
    menu.dataset.word = id;
    menu.setAttribute("aria-label", `What “${text}” stands for`);
    return element("label", "", element("b", "", text), menu);
  }
}
