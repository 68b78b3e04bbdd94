// Making elements. A string child always becomes text, never markup.
"use strict";

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== null && value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat(2)) {
    if (child !== null && child !== undefined && child !== false) node.append(child);
  }
  return node;
}

function refill(node, ...children) {
  node.replaceChildren();
  return fill(node, {}, children);
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// The policy of the page allows styles, but a property needs no quoting.
function styled(node, properties) {
  for (const [name, value] of Object.entries(properties)) node.style.setProperty(name, value);
  return node;
}

function section(id, title, ...children) {
  return html("section", { id }, html("h2", {}, title), ...children);
}

function hint(...children) {
  return html("p", { class: "hint" }, ...children);
}

function badge(word) {
  return word && html("span", { class: `badge ${word}` }, word);
}

// Takes [label, content], and leaves out those without content.
function definitions(entries) {
  return html("dl", {}, entries.filter(([, content]) => content)
    .map(([label, content]) => [html("dt", {}, label), html("dd", {}, content)]));
}

// The text is selected first, so that it can be copied by hand where the clipboard is closed.
function commandBox(command) {
  const code = html("code", {}, command);
  const button = html("button", { class: "button", onclick: copy }, "Copy");

  async function copy() {
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(command);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected";
    }
  }

  return html("div", { class: "command" }, code, button);
}

// Follows a table that holds only some of the rows. `command` lists all, and may be null.
function leftOut(listed, count, command) {
  return count > listed && html("div", {}, hint(`These are the first ${number(listed)} of ${number(count)}.`),
    command && commandBox(command));
}
