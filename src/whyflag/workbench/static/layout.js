// Lays words out in lines, with arcs above them. Nothing shrinks: a long sentence wraps.
// An arc whose head is on another line becomes a tag above its dependent, which names that head.

const WORD_PADDING = 18;
const LABEL_PADDING = 12;
const ARC_MARGIN = 22;
const GAP = 6;
const LONGEST = 28;
const context = document.createElement("canvas").getContext("2d");

export function layOut({ nodes, arcs }, width, family) {
  const measure = (text, font) => {
    context.font = `${font} ${family}`;
    return context.measureText(text).width;
  };
  const words = new Map();
  for (const node of nodes) {
    const [shown, note] = [shorten(node.text), shorten(node.note)];
    const inner = Math.max(measure(shown, "600 15px"), measure(note, "11px") - WORD_PADDING / 2);
    words.set(node.id, { ...node, shown, note, width: inner + WORD_PADDING });
  }
  const labelled = (arc, label, isTag) => ({
    ...arc,
    label,
    isTag,
    width: measure(label, "600 11px") + LABEL_PADDING,
  });
  const arcsOf = (line) => {
    const here = new Set(line.map((word) => word.id));
    return arcs
      .filter((arc) => here.has(arc.dependent))
      .map((arc) =>
        here.has(arc.head) && arc.head !== arc.dependent
          ? labelled(arc, shorten(arc.text), false)
          : labelled(arc, `${shorten(arc.text)} of “${shorten(words.get(arc.head).text, 14)}”`, true),
      );
  };

  const lines = [];
  for (let rest = [...words.values()]; rest.length; ) {
    const fits = (count) => place(rest.slice(0, count), arcsOf(rest.slice(0, count))) <= width;
    let most = 1;
    // One more word can make a line shorter, by turning a wide tag into an arc.
    for (let count = 2; count <= Math.min(rest.length, most + 4); count++) if (fits(count)) most = count;
    const line = rest.slice(0, most === rest.length ? most : bestBreak(rest, most, arcs));
    const above = arcsOf(line);
    const length = place(line, above);
    lines.push({ words: line, arcs: stack(above, words), width: length });
    rest = rest.slice(line.length);
  }
  return lines;
}

function shorten(text, most = LONGEST) {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}

/** Of the last few places where the line could end, the one that cuts fewest arcs. */
function bestBreak(words, most, arcs) {
  const cut = (count) => {
    const last = words[count - 1].id;
    const crossing = arcs.filter((arc) => arc.head <= last !== arc.dependent <= last).length;
    return crossing + (/^\p{P}+$/u.test(words[count].text) ? 2 : 0);
  };
  let best = most;
  for (let count = most - 1; count >= Math.max(1, most * 0.6); count--) {
    if (cut(count) < cut(best)) best = count;
  }
  return best;
}

/** Give each word its `x`, far enough from the others for the labels. Returns the line's width. */
function place(line, arcs) {
  const placed = new Map();
  let end = 0;
  let right = 0;
  for (const word of line) {
    const tags = arcs.filter((arc) => arc.isTag && arc.dependent === word.id);
    const half = Math.max(word.width, ...tags.map((tag) => tag.width)) / 2;
    word.x = Math.max(end + word.width / 2, half) + 2;
    for (const arc of arcs) {
      const other = placed.get(arc.head === word.id ? arc.dependent : arc.dependent === word.id && arc.head);
      if (other && !arc.isTag) word.x = Math.max(word.x, other.x + arc.width + ARC_MARGIN);
    }
    placed.set(word.id, word);
    end = word.x + word.width / 2 + GAP;
    right = Math.max(right, word.x + half + 2);
  }
  return right;
}

/** Give each arc its ends and a `level` above all that it spans. Tags go on top. */
function stack(arcs, words) {
  for (const arc of arcs) {
    arc.to = words.get(arc.dependent).x;
    const head = words.get(arc.head).x;
    arc.from = arc.isTag ? arc.to : head + Math.sign(arc.to - head) * 7;
    const half = arc.isTag ? arc.width / 2 + 2 : 0;
    arc.left = Math.min(arc.from, arc.to) - half;
    arc.right = Math.max(arc.from, arc.to) + half;
  }
  const order = arcs.toSorted((a, b) => a.isTag - b.isTag || a.right - a.left - (b.right - b.left));
  order.forEach((arc, place) => {
    const below = order.slice(0, place).filter((each) => each.left < arc.right && arc.left < each.right);
    arc.level = 1 + Math.max(0, ...below.map((each) => each.level));
  });
  return order.reverse();
}
