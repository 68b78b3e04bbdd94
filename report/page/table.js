// Tables that sort by every column and scroll under their headings. Rows have one height, and only
// those in view exist, so the cost does not grow with their number.
//
// A column is { title, unit, kind, value(row), cell(row) }. `value` sorts, and is null where the row
// has none. A column that is empty in every row is left out.

// Browsers limit the height of an element, so beyond `tallest` pixels a scroll step skips rows.
const TABLE = { spareRows: 12, mostInView: 30, tallest: 12e6 };

function nameColumn(title, value, cell = value) {
  return { title, kind: "name", value, cell };
}

function wordColumn(title, value, cell = value) {
  return { title, kind: "word", value, cell, spell: String };
}

function numberColumn(title, unit, value, spell = number) {
  return { title, unit, kind: "number", value, spell, cell: (row) => spell(value(row)) };
}

// `whole` is the share that fills the cell with its bar.
function shareColumn(title, unit, value, whole = 1) {
  const bar = (share) => styled(html("span", { class: "bar" }), { width: `${Math.min(share / whole, 1) * 100}%` });
  return { ...numberColumn(title, unit, value, percent),
    cell: (row) => [value(row) > 0 && bar(value(row)), percent(value(row))] };
}

// A path that does not fit loses its start.
function pathCell(path) {
  return html("span", { class: "path", title: path }, html("bdi", {}, path));
}

function pathColumn(title, value) {
  return { ...wordColumn(title, value, (row) => value(row) && pathCell(value(row))), spell: (path) => path.slice(0, 28) };
}

// In characters; 0 if no row has a value.
function columnWidth(column, rows) {
  const size = column.kind === "number" ? Math.abs : (text) => String(text).length;
  let widest = null;
  for (const row of rows) {
    const value = column.value(row) ?? null;
    if (value !== null && (widest === null || size(value) > size(widest))) widest = value;
    if (widest !== null && column.kind === "name") return 1;
  }
  if (widest === null) return 0;
  return Math.max(column.spell(widest).length + 1, column.title.length + 2, 8);
}

// Rows without a value come last in both directions.
function sortedRows(rows, column, descending) {
  const keys = rows.map(column.value);
  const compare = column.kind === "number" ? (a, b) => a - b : (a, b) => (a > b) - (a < b);
  const known = [], unknown = [];
  keys.forEach((key, index) => ((key ?? null) === null ? unknown : known).push(index));
  known.sort((a, b) => (descending ? compare(keys[b], keys[a]) : compare(keys[a], keys[b])));
  return known.concat(unknown).map((index) => rows[index]);
}

// Keeps the rows in view inside `body`. A row that stays is not made again, and so keeps the focus.
function rowWindow(scroller, body, makeRow) {
  let rows = [], first = 0;

  function draw() {
    const height = parseFloat(getComputedStyle(document.body).getPropertyValue("--row"));
    const whole = rows.length * height, room = Math.min(whole, TABLE.tallest);
    const skipped = whole > room
      ? (whole - room) * scroller.scrollTop / (scroller.scrollHeight - scroller.clientHeight || 1) : 0;
    const top = Math.floor((scroller.scrollTop + skipped) / height);
    const start = Math.max(0, top - TABLE.spareRows);
    const end = Math.min(rows.length, top + TABLE.mostInView + TABLE.spareRows);
    for (; body.firstChild && first < start; first++) body.firstChild.remove();
    while (body.lastChild && first + body.rows.length > end) body.lastChild.remove();
    if (!body.firstChild) first = start;
    for (; first > start; first--) body.prepend(makeRow(rows[first - 1], first - 1));
    for (let at = first + body.rows.length; at < end; at++) body.append(makeRow(rows[at], at));
    styled(body, { height: `${room}px`, "--above": `${start * height - skipped}px` });
  }

  scroller.onscroll = draw;
  new ResizeObserver(() => requestAnimationFrame(draw)).observe(scroller);
  return (newRows) => {
    rows = newRows;
    body.replaceChildren();
    draw();
  };
}

// A table is one stop for the Tab key, however long it is. The arrow keys move among its links.
function moveAmongLinks(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  const links = [...event.currentTarget.querySelectorAll("td a")], at = links.indexOf(event.target);
  const { bottom } = event.currentTarget.querySelector("thead").getBoundingClientRect();
  const next = at < 0 ? links.find((link) => link.getBoundingClientRect().top >= bottom) : links[at + step];
  if (!next) return;
  event.preventDefault();
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: "nearest" });
  // A held key can repeat before the browser reports the scroll.
  event.currentTarget.onscroll?.();
}

// `sortedBy` is the title of the column that the rows descend by. With `wrap`, cells take the height
// of their text and every row is made, which suits a few hundred. `filter` takes a test or null, and
// gives the rows that pass.
function dataTable(label, allColumns, allRows, { sortedBy = null, wrap = false } = {}) {
  const columns = allColumns.map((column) => ({ ...column, width: columnWidth(column, allRows) }))
    .filter((column) => column.width);
  const headings = columns.map((column) =>
    html("th", { class: column.kind, scope: "col", "aria-sort": column.title === sortedBy && "descending" },
      html("button", { onclick: () => sortBy(column) },
        html("span", {}, column.title), column.unit && html("small", {}, column.unit))));
  const body = html("tbody");
  const table = styled(html("table", { "aria-label": label }, html("thead", {}, html("tr", {}, headings)), body), {
    "--columns": columns.slice(1).map((column) => `${Math.max(column.width, Math.min(column.unit?.length ?? 0, 12)) + 1.5}ch`).join(" ") || "0",
    "--narrow-columns": columns.slice(1).map((column) => `minmax(${column.width}ch, 1fr)`).join(" ") || "1fr",
    "--numbers": `${sumOf(columns.slice(1), (column) => column.width)}ch`,
  });
  const node = html("div", { class: `table ${wrap ? "wrap" : "even"}`, tabindex: 0, role: "group",
    "aria-label": label, onkeydown: moveAmongLinks }, table);
  const show = wrap ? (rows) => refill(body, rows.map(makeRow)) : rowWindow(node, body, makeRow);
  let sorted = allRows, test = null;

  function makeRow(row, index) {
    const element = html("tr", { "aria-rowindex": index + 2 },
      columns.map((column) => html("td", { class: column.kind }, column.cell(row))));
    for (const link of element.querySelectorAll("a")) link.tabIndex = -1;
    return element;
  }

  function filter(newTest) {
    test = newTest;
    const rows = test ? sorted.filter(test) : sorted;
    table.ariaRowCount = rows.length + 1;
    node.scrollTop = 0;
    show(rows);
    return rows;
  }

  function sortBy(column) {
    const heading = headings[columns.indexOf(column)];
    const descending = heading.ariaSort ? heading.ariaSort === "ascending" : column.kind === "number";
    for (const other of headings) other.ariaSort = null;
    heading.ariaSort = descending ? "descending" : "ascending";
    sorted = sortedRows(allRows, column, descending);
    filter(test);
  }

  filter(null);
  return { node, filter };
}
