// The flame graph: callers above their callees and inlinees, to zoom, search and walk by keyboard.

const FLAME = { rowHeight: 24, narrowestLabel: 28, listed: 5 };

// Names that are alike get colours that differ, so that neighbours can be told apart.
function frameColor(frame) {
  let hash = 0;
  for (const character of frame.function.name.slice(0, 80)) hash = (hash * 31 + character.codePointAt(0)) % 997;
  return frame.inlined ? `hsl(${175 + hash % 40} 48% ${68 + hash % 9}%)`
    : `hsl(${14 + hash % 30} 88% ${68 + hash % 9}%)`;
}

function frameLabel(frame) {
  if (!frame.isSpan) return frame.function?.name ?? "all";
  if (!frame.children.length) return "frames too light for this page";
  return counted(frame.children.length, "thinner frame") + (frame.omitted > 0 ? ", and some too light for this page" : "");
}

function frameKind(frame) {
  const matches = frame.isSpan ? frame.children.some((child) => child.holdsMatch) : frame.matches;
  return `frame${frame.isSpan ? " span" : ""}${matches ? " match" : ""}`;
}

function neighbourOf(box, key) {
  const siblings = box.above?.below ?? [box], index = siblings.indexOf(box);
  return { ArrowUp: box.above, ArrowDown: box.below[0], ArrowLeft: siblings[index - 1],
    ArrowRight: siblings[index + 1] }[key];
}

function flameSection({ flame, profile }, functions) {
  const tree = flameTree(flame, functions);
  const graph = html("div", { class: "frames", role: "group", "aria-label": "Flame graph" });
  const zoomed = html("p", { class: "status zoomed" }), pointed = html("p", { class: "status pointed" });
  const found = html("span", { class: "hint", role: "status" });
  // On a phone few frames are wide enough for their name, or for a finger.
  const inside = html("div", { class: "inside" });
  const reset = html("button", { class: "button", onclick: () => address.set({ zoom: "" }) }, "Reset zoom");
  const amount = (weight) => `${percent(weight / flame.total)} (${number(weight)} ${profile.unit})`;
  const describe = (frame) => [amount(frame.weight), " ", frame.function ? functionLink(frame.function) : frameLabel(frame)];
  let focus = tree.root, drawnWidth = 0;

  function choose(frame) {
    if (frame.id !== focus.id && (!frame.isSpan || frame.children.length)) address.set({ zoom: frame.id });
    else if (frame.function) address.set({ function: frame.function.id });
  }

  function onKey(event, box) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key.startsWith("Arrow")) neighbourOf(box, event.key)?.element.focus();
    else if (event.key === "Escape") address.set({ zoom: "" });
    else return;
    event.preventDefault();
  }

  // The graph is one stop for the Tab key: the frame that last had the focus.
  function onFocus(box) {
    graph.querySelector("[tabindex='0']").tabIndex = -1;
    box.element.tabIndex = 0;
    refill(pointed, describe(box.frame));
  }

  function frameElement(box) {
    const { frame } = box;
    box.element = html("button", { class: frameKind(frame), tabindex: frame.id === focus.id ? 0 : -1,
      "aria-label": `${frameLabel(frame)}, ${percent(frame.weight / flame.total)}`,
      onclick: () => choose(frame), onkeydown: (event) => onKey(event, box), onfocus: () => onFocus(box),
      onmouseover: () => refill(pointed, describe(frame)) },
    box.width * drawnWidth > FLAME.narrowestLabel && frameLabel(frame));
    return styled(box.element, { left: `${box.left * 100}%`, width: `${box.width * 100}%`,
      top: `${box.row * FLAME.rowHeight}px`, "--fill": frame.function ? frameColor(frame) : "" });
  }

  function draw() {
    const hadFocus = graph.contains(document.activeElement);
    drawnWidth = graph.offsetWidth;
    const boxes = placeFrames(focus, drawnWidth);
    refill(graph, boxes.map(frameElement));
    graph.style.height = `${(boxes.at(-1).row + 1) * FLAME.rowHeight}px`;
    if (hadFocus) graph.querySelector("[tabindex='0']").focus();
  }

  function search(query) {
    const { count, weight } = markMatches(tree.frames, query ? functionMatcher(query) : null);
    found.textContent = query && `${counted(count, "frame")}, ${amount(weight)}`;
    if (drawnWidth) draw();
  }

  const box = searchBox("frames", "Search frames", search);
  address.watch("zoom", (id) => {
    focus = frameById(tree, id);
    reset.disabled = focus === tree.root;
    refill(zoomed, html("b", {}, "In view: "), describe(focus));
    refill(inside, focus.children.slice(0, FLAME.listed).map((frame) =>
      html("button", { class: "button", onclick: () => choose(frame) },
        `${percent(frame.weight / flame.total)} `, html("code", {}, frameLabel(frame)))));
    draw();
  });
  addEventListener("resize", () => graph.offsetWidth !== drawnWidth && draw());
  const keys = [["called", "function"], ["inlined", "inlined"], ["thin", "too thin to draw"], ["matching", "match"]];
  return section("flame", "Calls and inlinees",
    hint("A click or Enter zooms to a frame, and a second one opens its function. The arrow keys move, and Escape resets."),
    html("div", { class: "toolbar" }, box, reset, found),
    html("p", { class: "legend" }, keys.map(([kind, label]) => html("span", { class: `key ${kind}` }, label))),
    zoomed, graph, pointed, inside,
    flame.omittedFrames > 0 && hint(`The page holds the heaviest ${counted(tree.frames.length, "frame")}. The other `,
      `${number(flame.omittedFrames)} are part of the striped frames, and are not searched.`));
}
