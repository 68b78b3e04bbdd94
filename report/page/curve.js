// How much of the weight the hottest N functions, and the hottest N counts, hold.

// On a phone it is drawn narrower, and not scaled down, so that its text stays legible.
const PLOT = { width: Math.max(260, Math.min(540, innerWidth - 50)), height: 270, left: 44, right: 18, top: 14, bottom: 40 };

// [rank, share] at ranks that are evenly spread on a logarithmic axis.
function functionPoints(functions, total) {
  const points = [];
  let sum = 0, nextRank = 1;
  for (let rank = 1; rank <= functions.length && functions[rank - 1].weight > 0; rank++) {
    sum += functions[rank - 1].weight;
    if (rank >= nextRank || !(functions[rank]?.weight > 0)) {
      points.push([rank, sum / total]);
      nextRank = rank * 1.04;
    }
  }
  return points;
}

function axes(x, y, decades) {
  const parts = [];
  for (const share of [0, 0.25, 0.5, 0.75, 1]) {
    parts.push(svg("line", { class: "grid", x1: x(1), x2: x(10 ** decades), y1: y(share), y2: y(share) }),
      svg("text", { x: PLOT.left - 8, y: y(share) + 4, "text-anchor": "end" }, `${share * 100}%`));
  }
  for (let decade = 0; decade <= decades; decade++) {
    const label = (10 ** decade).toLocaleString("en-US", { notation: "compact" });
    parts.push(svg("text", { x: x(10 ** decade), y: y(0) + 17, "text-anchor": "middle" }, label));
  }
  parts.push(svg("text", { x: x(10 ** (decades / 2)), y: PLOT.height - 3, "text-anchor": "middle" },
    "the hottest N"));
  return parts;
}

function series(kind, noun, points, x, y) {
  const path = points.map(([rank, share]) => `${x(rank).toFixed(1)},${y(share).toFixed(1)}`);
  return svg("g", { class: `series ${kind}` },
    svg("polyline", { points: path.join(" ") }),
    points.map(([rank, share]) => svg("circle",
      { cx: x(rank), cy: y(share), r: 3, class: points.length > 24 ? "unmarked" : "" },
      svg("title", {}, `The hottest ${number(rank)} ${noun} hold ${percent(share)}`))));
}

function thresholdMark(kind, label, rank, height, x, y) {
  const at = x(Math.max(rank, 1)), leftward = at > PLOT.width / 3;
  return svg("g", { class: `threshold ${kind}` },
    svg("line", { x1: at, x2: at, y1: y(0), y2: y(1) }),
    svg("text", { x: at + (leftward ? -6 : 6), y: y(height), "text-anchor": leftward ? "end" : "start" },
      label));
}

function curveSection({ profile, curve }, functions) {
  const byFunction = functionPoints(functions.ranked, functions.weight);
  const byCount = curve.points;
  if (!byFunction.length) return null;
  const decades = Math.max(1, Math.ceil(Math.log10(Math.max(byFunction.at(-1)[0], byCount.at(-1)?.[0] ?? 1))));
  const x = (rank) => PLOT.left + (PLOT.width - PLOT.left - PLOT.right) * Math.log10(rank) / decades;
  const y = (share) => PLOT.top + (PLOT.height - PLOT.top - PLOT.bottom) * (1 - share);
  const marked = profile.hot_threshold !== null;
  const half = byFunction.find(([, share]) => share >= 0.5);
  return section("curve", "Hotness",
    html("p", { class: "legend" },
      html("span", { class: "key functions" }, "functions"),
      byCount.length > 0 && html("span", { class: "key counts" }, profile.items),
      html("span", { class: "hint" }, `${counted(half[0], "function")}: ${percent(half[1])} of the ${profile.unit}`)),
    svg("svg", { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": "Cumulative hotness" },
      axes(x, y, decades),
      marked && thresholdMark("hot", `hot \u2265 ${number(profile.hot_threshold)}`, curve.hot, 0.15, x, y),
      marked && thresholdMark("cold", `cold \u2264 ${number(profile.cold_threshold)}`, curve.cold, 0.05, x, y),
      series("functions", "functions", byFunction, x, y),
      series("counts", profile.items, byCount, x, y)));
}
