// Puts the page together from its data.

// A path's directory is dimmed.
function heading(title) {
  const split = title.includes(" ") ? 0 : title.lastIndexOf("/") + 1;
  return html("h1", {}, html("span", {}, title.slice(0, split)), title.slice(split));
}

async function readReport() {
  const [functions, ...blocks] = await Promise.all(
    [readFunctions(), readBlocks("summary"), readBlocks("flame"), readBlocks("training", parseExactly)]);
  const data = Object.assign({}, ...blocks.flat());
  return { data, functions, findings: readFindings(data), changes: [], ...(data.diff && readChanges(data)) };
}

function sections(report) {
  const { data, functions, findings } = report;
  return [
    findings.length > 0 && findingsSection(data, findings),
    data.profile && html("div", { class: "columns" }, factsSection(data), !data.relative && curveSection(data, functions)),
    data.flame && flameSection(data, functions),
    data.diff && changesSection(data, report),
    runsSection(data),
    filesSection(data),
    functions.ranked.length > 0 && functionsSection(data, functions),
  ];
}

function navigation(content) {
  const parts = [...content.querySelectorAll("section:not(#curve)")];
  address.watch("section", (id) => parts.find((part) => part.id === id)?.scrollIntoView());
  return html("nav", {}, parts.map((part) => {
    const link = viewLink({ section: part.id }, {}, part.querySelector("h2").textContent);
    link.addEventListener("click", () => part.scrollIntoView());
    return link;
  }));
}

// A link that names no section leads to the one whose view it holds.
function scrollToView() {
  const owners = { search: "functions", zoom: "flame", frames: "flame", change: "changes", files: "files" };
  const key = Object.keys(owners).find(address.get);
  if (key && !address.get("section") && !address.get("finding")) document.getElementById(owners[key])?.scrollIntoView();
}

async function start() {
  const report = await readReport(), { data } = report;
  document.title = `${data.title}: ${data.verdict}`;
  const content = html("main", {}, verdictBanner(data), sections(report));
  document.body.prepend(html("header", {}, heading(data.title), navigation(content)), content,
    html("footer", { class: "hint" }, `profkit ${data.version}`), functionDialog(report));
  addEventListener("popstate", address.apply);
  address.apply();
  scrollToView();
}

start().catch((error) => {
  document.body.prepend(html("p", {}, `This page is damaged, or the browser is too old for it (${error}).`));
  throw error;
}).finally(() => { document.body.ariaBusy = null; });
