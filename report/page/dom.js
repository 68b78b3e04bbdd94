// Making elements and spelling numbers. A string child always becomes text, never markup.
"use strict";

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== null && value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat()) {
    if (child !== null && child !== undefined && child !== false) node.append(child);
  }
  return node;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function section(id, title, ...children) {
  return html("section", { id }, html("h2", {}, title), ...children);
}

function hint(...children) {
  return html("p", { class: "hint" }, ...children);
}

const grouping = new Intl.NumberFormat("en-US", { maximumFractionDigits: 4 });

// A count above 2^53 arrives as a string of digits.
function number(value) {
  if (value === null) return "";
  if (typeof value !== "string") return grouping.format(value);
  return /^\d+$/.test(value) ? grouping.format(BigInt(value)) : value;
}

function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

// Only nothing is 0.00%, and only everything 100.00%.
function percent(share) {
  if (share === null) return "";
  if (share > 0 && share < 0.00005) return "<0.01%";
  return `${(share < 1 ? Math.min(share * 100, 99.99) : share * 100).toFixed(2)}%`;
}

function nameCell(readable, stored) {
  const expand = (event) => event.currentTarget.classList.add("whole");
  return html("td", { class: "name", title: stored ?? readable, onclick: expand }, readable);
}

function numberCell(text, kind = "") {
  return html("td", { class: `number ${kind}` }, text);
}

function barCell(text, part, kind = "") {
  const bar = html("span", { class: `bar ${kind}` });
  bar.style.width = `${Math.min(part, 1) * 100}%`;
  return html("td", { class: "number with-bar" }, bar, html("span", {}, text));
}

// A table that makes rows only as they are asked for, so that its cost does not grow with them.
function pagedTable(headings, makeRow, firstRows) {
  const body = html("tbody");
  const more = html("button", { class: "more", onclick: () => extend(200) });
  let items = [];

  function extend(count) {
    const start = body.rows.length;
    body.append(...items.slice(start, start + count).map(makeRow));
    more.hidden = body.rows.length === items.length;
    more.textContent = `Show more (${number(items.length - body.rows.length)} left)`;
  }

  function show(newItems) {
    items = newItems;
    body.replaceChildren();
    extend(firstRows);
  }

  const table = html("table", {}, html("thead", {}, html("tr", {}, headings)), body);
  return { node: html("div", { class: "table" }, table, more), show };
}
