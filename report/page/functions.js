// Every function, to search and sort. A row is [readable, stored, total, entry, max].

// The compiler's test: the largest count against the thresholds.
function heatBadge(max, profile) {
  if (max === null || profile.hot_threshold === null) return null;
  if (max > 0 && Number(max) >= Number(profile.hot_threshold)) return html("span", { class: "badge hot" }, "hot");
  return Number(max) <= Number(profile.cold_threshold) && html("span", { class: "badge cold" }, "cold");
}

function matcher(query) {
  const words = query.split(/\s+/).filter(Boolean)
    .map((word) => new RegExp(word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i"));
  return ([readable, stored]) => words.every((word) => word.test(readable) || (stored !== null && word.test(stored)));
}

function functionsSection(profile, functions) {
  const sum = (rows) => rows.reduce((total, row) => total + Number(row[2]), 0);
  const total = sum(functions), heaviest = Number(functions[0][2]);
  const numeric = [["Total", 2], ["Entry", 3], ["Largest", 4]]
    .filter(([, field]) => functions.some((row) => row[field] !== null));
  const headings = [...numeric, ["Function", 0]].map(([title, field]) =>
    html("th", { class: field ? "number" : null, "data-field": field },
      html("button", { onclick: () => sortBy(field) }, title)));
  const table = pagedTable(
    [html("th", { class: "number" }, "Share"), ...headings.slice(0, -1), html("th", { class: "heat" }), headings.at(-1)],
    (row) => html("tr", {},
      barCell(total > 0 ? percent(row[2] / total) : "", heaviest && row[2] / heaviest),
      numeric.map(([, field]) => numberCell(number(row[field]))),
      html("td", {}, heatBadge(row[4], profile)), nameCell(row[0], row[1])), 25);
  const search = html("input", { type: "search", placeholder: "Search names", "aria-label": "Search names", oninput: refresh });
  const status = html("span", { class: "hint", role: "status" });
  let sorted = functions;

  function refresh() {
    const rows = search.value ? sorted.filter(matcher(search.value)) : sorted;
    table.show(rows);
    status.textContent = counted(rows.length, "function") +
      (total > 0 ? `, ${percent(rows === sorted ? 1 : sum(rows) / total)} of the ${profile.unit}` : "");
  }

  function markSorted(field, order) {
    for (const heading of headings) heading.ariaSort = Number(heading.dataset.field) === field ? order : null;
  }

  function sortBy(field) {
    const current = headings.find((heading) => Number(heading.dataset.field) === field).ariaSort;
    const ascending = current ? current === "descending" : field === 0;
    const compare = field ? (a, b) => a[field] - b[field] : (a, b) => (a[0] > b[0]) - (a[0] < b[0]);
    sorted = functions.slice().sort(ascending ? compare : (a, b) => compare(b, a));
    markSorted(field, ascending ? "ascending" : "descending");
    refresh();
  }

  markSorted(2, "descending");
  refresh();
  return section("functions", "Functions", html("div", { class: "toolbar" }, search, status), table.node);
}
