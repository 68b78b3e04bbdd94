// The list of all functions, and how names are found and linked.
//
// A function is { id, name, ... }. `name` is for reading. `id` is the stored name, or for a function
// whose name was shortened, "@" and the top 40 bits of its GUID.

const HEATS = { h: "hot", c: "cold" };

function shortIdOf(guid) {
  return `@${BigInt(guid) >> 24n}`;
}

// The ids under which a page may hold the function of this name.
function idsOf(name) {
  const guid = guidOf(name);
  return [name, guid, shortIdOf(guid)];
}

function readFunction([name, stored = null, own = null, max = null, heat, entry, total, inlined]) {
  return { id: typeof stored === "number" ? `@${stored}` : stored ?? name, name,
    weight: Number(own), own, max, heat: HEATS[heat], entry, total, inlined };
}

async function readFunctions() {
  const ranked = (await readBlocks("functions")).flatMap((block) => block.functions.map(readFunction));
  let byId = null;
  return {
    ranked,
    weight: sumOf(ranked, (row) => row.weight),
    // Takes a rank, or the two names of a function that is not listed.
    at: (reference) => ranked[reference] ?? readFunction(reference),
    find(name) {
      byId ??= new Map(ranked.map((row) => [row.id, row]));
      return byId.get(name) ?? idsOf(name).map((id) => byId.get(id)).find(Boolean);
    },
  };
}

// Words match a part of either name. A whole stored name also matches by its MD5.
function functionMatcher(query) {
  const matches = wordMatcher(query), ids = idsOf(query);
  return ({ id, name }) => matches(name) || ids.includes(id) || (id !== name && id[0] !== "@" && matches(id));
}

// The file of a static function goes last, where a narrow column cuts it and not the name.
function functionLink({ id, name }) {
  const [, file, rest] = /^([^;:(<]+\.\w+)[;:](?!:)(.+)$/.exec(name) ?? [];
  return viewLink({ function: id }, { class: "function", title: name },
    rest ?? name, file && html("span", { class: "file" }, ` in ${file}`));
}

// For a row of the JSON of another command.
function namedLink({ name, demangled }) {
  return functionLink({ id: name, name: demangled });
}

function functionColumns({ profile, relative }, functions) {
  const { unit } = profile, [heaviest] = functions.ranked;
  const share = (row) => shareOf(row.own, functions.weight);
  return [
    nameColumn("Function", (row) => row.name, functionLink),
    !relative && shareColumn("Share", `% of ${unit}`, share, share(heaviest)),
    numberColumn(heaviest.inlined === undefined ? "Total" : "Own", unit, (row) => row.own),
    numberColumn("Inlined", unit, (row) => row.inlined),
    numberColumn("Total", unit, (row) => row.total),
    numberColumn("Entry", profile.kind === "samples" ? unit : "calls", (row) => row.entry),
    numberColumn("Largest", unit, (row) => row.max),
    wordColumn("Heat", (row) => row.heat, (row) => badge(row.heat)),
  ].filter(Boolean);
}

function functionsSection(data, functions) {
  const { ranked } = functions, columns = functionColumns(data, functions);
  const table = dataTable("Functions", columns, ranked, { sortedBy: columns[1].title });
  const status = html("span", { class: "hint", role: "status" });
  const box = searchBox("search", "Search names", (query) => {
    const rows = table.filter(query ? functionMatcher(query) : null);
    const share = data.relative ? null : shareOf(sumOf(rows, (row) => row.weight), functions.weight);
    status.textContent = counted(rows.length, "function") +
      (share === null ? "" : `, ${percent(share)} of the ${data.profile.unit}`);
  });
  return section("functions", "Functions",
    ranked[0].inlined !== undefined && hint("Own is a function's own code, wherever it was inlined, and Inlined the part of that ",
      "in other functions. Total is its own records, with all that was inlined into them."),
    html("div", { class: "toolbar" }, box, status), table.node,
    data.wholeNames < ranked.length && hint(`To keep this page small, only the heaviest ${number(data.wholeNames)} `,
      "functions have their whole name. The others lack their parameters, and their mangled name finds them only in full."));
}
