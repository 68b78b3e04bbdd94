// Callers above their callees and inlinees. Only frames wide enough to see are made.

const FLAME = { rowHeight: 19, narrowest: 0.0015, labelled: 0.022, mostRows: 24 };

function flameTree(flame) {
  const root = { name: "all", weight: flame.total, children: [], parent: null };
  const nodes = [];
  for (const [parentIndex, name, weight, inlined] of flame.frames) {
    const parent = parentIndex === null ? root : nodes[parentIndex];
    const node = { name, weight, inlined, parent, children: [] };
    parent.children.push(node);
    nodes.push(node);
  }
  return root;
}

function frameColor(node) {
  let hash = 0;
  for (const character of node.name.slice(0, 80)) hash = (hash * 31 + character.codePointAt(0)) % 997;
  return node.inlined ? `hsl(${175 + hash % 40} 48% ${68 + hash % 9}%)`
    : `hsl(${14 + hash % 30} 88% ${66 + hash % 9}%)`;
}

// [node, row, left, width], with widths out of 1.
function placeFrames(focus) {
  const callers = [];
  for (let node = focus.parent; node; node = node.parent) callers.push(node);
  const placed = callers.reverse().map((node, row) => [node, row, 0, 1]);
  const pending = [[focus, callers.length, 0, 1]];
  while (pending.length) {
    const [node, row, left] = placed[placed.push(pending.pop()) - 1];
    let next = left;
    for (const child of node.children) {
      const width = child.weight / focus.weight;
      if (width < FLAME.narrowest) break;
      pending.push([child, row + 1, next, width]);
      next += width;
    }
  }
  return placed;
}

function flameSection(flame, unit) {
  const root = flameTree(flame);
  const frames = html("div", { class: "frames" });
  const status = html("p", { class: "status" });
  const describe = (node) => status.replaceChildren(
    html("b", {}, percent(node.weight / root.weight)), ` (${number(node.weight)} ${unit}) `,
    html("code", {}, node.name));

  function frameElement([node, row, left, width]) {
    const element = html("div", { class: "frame", onclick: () => zoom(node), onmouseover: () => describe(node) },
      width > FLAME.labelled && node.name);
    Object.assign(element.style, { left: `${left * 100}%`, width: `${width * 100}%`,
      top: `${row * FLAME.rowHeight}px`, backgroundColor: node.parent ? frameColor(node) : "" });
    return element;
  }

  function zoom(focus) {
    const placed = placeFrames(focus);
    const rows = placed.reduce((most, [, row]) => Math.max(most, row + 1), 0);
    frames.replaceChildren();
    fill(frames, {}, placed.map(frameElement));
    frames.style.height = `${Math.min(rows, FLAME.mostRows) * FLAME.rowHeight}px`;
    describe(focus);
  }

  zoom(root);
  return section("flame", "Calls and inlinees",
    html("p", { class: "legend" },
      html("span", { class: "key called" }, "function"), html("span", { class: "key inlined" }, "inlined"),
      html("span", { class: "hint" }, "Click a frame to zoom in, and one above it to zoom out.")),
    frames, status);
}
