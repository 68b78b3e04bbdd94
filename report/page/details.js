// One function in full: what `profkit show --function` gives, and its findings and changes.

const DEEPEST_INDENT = 12;
const CALL_EVIDENCE = { called: "called", inlined: "inlined", "on-path": "on path" };

// The name of a listed function is not repeated for each of its inlined copies.
function itemCell(item, functions) {
  const target = item.target && functionLink(
    { id: item.target, name: item.target_demangled ?? functions.find(item.target)?.name ?? item.target });
  return styled(html("span", { class: "item" },
    item.depth > DEEPEST_INDENT && `[depth ${item.depth}] `, item.item,
    item.place && (target ? ` at ${item.place}:` : ` ${item.place}`), target && [" ", target],
    item.line && ` at ${item.file ? `${item.file}:` : "line "}${item.line}`, item.note && ` (${item.note})`),
  { "--depth": Math.min(item.depth, DEEPEST_INDENT) });
}

// The first column sorts by position, which brings the outline back.
function itemsTable(items, unit, functions) {
  const positions = new Map(items.map((item, index) => [item, index]));
  return dataTable("Counts", [
    nameColumn("What", (item) => positions.get(item), (item) => itemCell(item, functions)),
    shareColumn("Share", "% of record", (item) => item.share),
    numberColumn("Count", unit, (item) => item.count),
    numberColumn("Allocations", "calls", (item) => item.allocations),
    { ...wordColumn("Address", (item) => item.address?.slice(2).padStart(16), (item) => item.address),
      spell: (digits) => `0x${digits.trim()}` },
    numberColumn("Size", "bytes", (item) => item.size),
  ], items).node;
}

function recordPart(record, details, { profile, relative }, functions) {
  const facts = [["share", !relative && percent(record.share)], ["total", number(record.total)],
    ["entry", number(record.entry)], ["hash", record.hash]].filter(([, text]) => text).map((fact) => fact.join(" "));
  const place = record.file && record.file + (record.line ? `:${record.line}` : "");
  return [
    html("h3", {}, record.name === details.name ? "Record"
      : ["Inside ", namedLink(record)]),
    hint([record.context, place, ...facts, record.note].filter(Boolean).join(", ")),
    record.items.some((item) => item.depth > 0 && item.share && /^(target|value)$/.test(item.item)) &&
      hint("The share of a target or value is of its site."),
    record.items.length > 0 && itemsTable(record.items, profile.unit, functions)];
}

function callersPart({ callers, caller_count: count }) {
  return callers.length > 0 && [
    html("h3", {}, "Known callers"),
    dataTable("Callers", [
      nameColumn("Caller", (call) => call.demangled, namedLink),
      numberColumn("Count", "", (call) => call.count), wordColumn("Unit", (call) => call.unit),
      wordColumn("How", (call) => CALL_EVIDENCE[call.how] ?? call.how),
    ], callers, { sortedBy: "Count" }).node,
    count > callers.length && hint(`These are the heaviest ${callers.length} of ${number(count)}.`)];
}

// `facts` is a row of the list of functions, or the details of one that it lacks.
function standingPart(facts, share, profile, { relative }) {
  const amount = (count) => (count ?? null) !== null && `${number(count)} ${profile.unit}`;
  const hasThresholds = profile.hot_threshold !== null && (facts.max ?? null) !== null;
  return definitions([
    ["share", !relative && percent(share)],
    [facts.inlined ? "own code" : "total", amount(facts.own)],
    ["in inlined copies", facts.inlined > 0 && amount(facts.inlined)],
    ["largest count", amount(facts.max)],
    ["heat", hasThresholds && [badge(facts.heat) ?? "neither hot nor cold", html("span", { class: "hint" },
      ` A count of ${number(profile.hot_threshold)} or more is hot, and one of ${number(profile.cold_threshold)} or less is cold.`)]],
  ]);
}

function mentionsPart(findings, changes) {
  const entries = [
    ...findings.map(([group, finding]) =>
      [viewLink({ function: "", finding: group.rule }, {}, group.rule), finding.message]),
    ...changes.map(({ group, before, after }) =>
      [viewLink({ function: "", change: group.id, section: "changes" }, {}, group.title),
        `${presence(before)} in the baseline, and ${presence(after)} now`])];
  return entries.length > 0 && [html("h3", {}, "Findings and changes"), definitions(entries)];
}

// A shortened name has no parameters, so its pattern is the last identifier that it has.
function showCommand(command, stored, name) {
  const pattern = stored === undefined ? /(\w+)\W*$/.exec(name.replace(/ \[.*|<.*>/g, ""))?.[1] : `^${asPattern(stored)}$`;
  return command && pattern && commandBox(`${command} ${shellWord(pattern)}`);
}

// What the page knows under an id: { id, name, row, details, findings, changes }.
function lookUpFunction(id, { functions, findings, changes }, allDetails) {
  const row = functions.find(id), ids = [...idsOf(id), row?.id];
  const held = allDetails.filter(({ name, guid }) => ids.includes(name) || ids.includes(shortIdOf(guid)));
  const details = held.find(({ baseline }) => !baseline) ?? held[0];
  const isAbout = (other) => other.id !== null && (other.id === details?.name || ids.includes(other.id) ||
    (id[0] === "@" && idsOf(other.id).includes(id)));
  const found = findings.flatMap((group) => group.findings.filter(isAbout).map((finding) => [group, finding]));
  const changed = changes.filter(isAbout);
  const named = found[0]?.[1] ?? changed[0];
  return { row, details, findings: found, changes: changed,
    name: details?.demangled ?? named?.name ?? row?.name ?? id,
    stored: [details?.name, named?.id, row?.id, id].find((each) => each && !/^@\d+$/.test(each)) };
}

function functionParts({ name, stored, row, details, findings, changes }, { data, functions }) {
  const isOld = Boolean(details?.baseline), unlisted = details ? details.record_count - details.records.length : 0;
  const facts = row ?? (details && { ...details, heat: HEATS[details.hotness?.[0]] });
  return [
    stored && stored !== name && hint("Stored as ", html("code", {}, stored)),
    !row && html("p", { class: "absent" }, isOld ? "The profile no longer has this function. This is what the baseline holds."
      : "The profile has no counts under this name."),
    facts && standingPart(facts, row ? shareOf(row.own, functions.weight) : details.share,
      isOld ? data.diff.old : data.profile, data),
    mentionsPart(findings, changes),
    details && [callersPart(details), details.records.flatMap((record) => recordPart(record, details, data, functions))],
    row && (!details || unlisted > 0) && [html("h3", {}, "More"),
      hint(details ? `This page leaves out ${counted(unlisted, "lighter record")}.`
        : "To stay small, this page has the records of only the heaviest functions, and of those in findings and changes."),
      showCommand(data.commands.function, stored, name)],
  ];
}

// The details are large, so they are unpacked when the first function is opened.
function functionDialog(report) {
  const dialog = html("dialog", { "aria-labelledby": "function-name", oncancel: close,
    onclick: (event) => event.target === dialog && close(event) });
  let unpacking = null;

  function close(event) {
    event.preventDefault();
    address.set({ function: "" });
  }

  address.watch("function", async (id) => {
    if (!id) return dialog.close();
    dialog.ariaBusy = true;
    const blocks = await (unpacking ??= readBlocks("details", parseExactly));
    const details = blocks.flatMap((block) => block.details);
    dialog.ariaBusy = null;
    if (id !== address.get("function")) return;
    const known = lookUpFunction(id, report, details);
    const button = html("button", { class: "button", onclick: close }, "Close");
    refill(dialog, html("div", {}, html("header", {}, html("h2", { id: "function-name" }, known.name), button),
      functionParts(known, report).flat(2)));
    if (!dialog.open) dialog.showModal();
    button.focus();
  });
  return dialog;
}
