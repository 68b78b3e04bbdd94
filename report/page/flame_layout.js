// The tree of the flame graph, and where its frames go. Nothing here touches the document.
//
// A span is the children of `parent` from `start` on. Frames too thin to draw become one span, which
// can be zoomed like a frame, so every frame is within reach and the widths always add up.

const NARROWEST_FRAME = 5; // pixels

// `omitted` is the weight of the children that the page does not hold.
function flameTree(flame, functions) {
  const root = { id: "", weight: flame.total, omitted: flame.omitted, parent: null, children: [] };
  const frames = [];
  for (const [parentIndex, row, weight, inlined, omitted = 0] of flame.frames) {
    const parent = parentIndex === null ? root : frames[parentIndex];
    const frame = { id: `${frames.length}`, function: functions.at(row), weight, inlined, omitted, parent, children: [] };
    parent.children.push(frame);
    frames.push(frame);
  }
  return { root, frames };
}

function spanOf(parent, start) {
  const children = parent.children.slice(start);
  return { id: `${parent.id}-${start}`, isSpan: true, parent, start, children, omitted: parent.omitted,
    weight: sumOf(children, (child) => child.weight) + parent.omitted };
}

// An id that the tree lacks gives the root.
function frameById({ root, frames }, id) {
  const [, index, start] = /^(\d*)(?:-(\d+))?$/.exec(id) ?? [];
  const frame = frames[index] ?? root;
  return Number(start) < frame.children.length ? spanOf(frame, Number(start)) : frame;
}

// Boxes { frame, row, left, width, above, below }, with widths out of 1: the callers of `focus`, and
// then all below it that fits into `pixels`.
function placeFrames(focus, pixels) {
  const path = [];
  for (let frame = focus; frame; frame = frame.parent) path.push(frame);
  const boxes = [];

  function place(frame, above, left) {
    const box = { frame, above, below: [], row: above ? above.row + 1 : 0, left,
      width: Math.min(frame.weight / focus.weight, 1) };
    above?.below.push(box);
    boxes.push(box);
    return box;
  }

  for (const frame of path.reverse()) place(frame, boxes.at(-1), 0);
  for (let next = boxes.length - 1; next < boxes.length; next++) {
    const box = boxes[next], { frame } = box;
    if (frame.isSpan && frame !== focus) continue;
    // A zoomed span always draws its first children, or many equal frames could never be opened.
    const forced = frame.isSpan ? Math.floor(pixels / NARROWEST_FRAME) : 0;
    let left = box.left, drawn = 0;
    for (const child of frame.children) {
      if (drawn >= forced && child.weight / focus.weight * pixels < NARROWEST_FRAME) break;
      left += place(child, box, left).width;
      drawn++;
    }
    if (drawn < frame.children.length || frame.omitted > 0) {
      place(frame.isSpan ? spanOf(frame.parent, frame.start + drawn) : spanOf(frame, drawn), box, left);
    }
  }
  return boxes;
}

// Marks each frame that `matches`, and each that `holdsMatch` in itself or below. Gives the number of
// matches and their weight, in which a match inside another counts once.
function markMatches(frames, test) {
  let count = 0, weight = 0;
  for (const frame of frames) {
    frame.holdsMatch = frame.matches = test !== null && test(frame.function);
    frame.inMatch = frame.matches || frame.parent.inMatch;
    count += frame.matches;
    if (frame.matches && !frame.parent.inMatch) weight += frame.weight;
  }
  for (let index = frames.length; index-- > 0;) frames[index].parent.holdsMatch ||= frames[index].holdsMatch;
  return { count, weight };
}
