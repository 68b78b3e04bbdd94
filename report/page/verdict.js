// The verdict, the findings behind it, and what the profile is.

function tile(value, label) {
  return html("div", { class: "tile" }, html("b", {}, value), html("span", {}, label));
}

function verdictBanner(data) {
  const state = !data.passed ? "error" : data.worst === "warning" ? "warning" : "good";
  const mark = { good: "\u2713", warning: "!", error: "\u2715" }[state];
  const applies = data.appliesByNames ? "applies, judging by names" : "applies to the build";
  return html("div", { id: "verdict", class: state },
    html("span", { class: "mark", "aria-hidden": "true" }, mark),
    html("strong", {}, data.verdict[0].toUpperCase() + data.verdict.slice(1)),
    data.applies !== undefined && tile(percent(data.applies), applies),
    data.diff && tile(percent(data.diff.similarity), "like the baseline"),
    data.profile && tile(number(data.profile.functions), "functions"));
}

function findingRow([message, name, file, line, share], severalFiles) {
  const place = file !== null && (severalFiles || line) ? `${file}${line ? `:${line}` : ""}` : null;
  return html("tr", {},
    html("td", { class: "finding" },
      place !== null && html("span", { class: "hint" }, place, ": "),
      name !== null && html("code", {}, name), name !== null && ": ", message),
    numberCell(share > 0 ? `${percent(share)} at stake` : ""));
}

function findingGroup(group, data) {
  const table = pagedTable([], (finding) => findingRow(finding, data.inputs > 1), 5);
  table.show(group.findings);
  const unlisted = group.count - group.findings.length;
  const advice = [["Consequence", group.consequence], ["Remedy", group.remedy],
    ["Repair", group.repair]].filter(([, text]) => text !== null);
  return html("details", { class: "group", open: group === data.groups[0] && group.severity !== "note" },
    html("summary", {},
      html("span", { class: `badge ${group.severity}` }, group.severity),
      html("code", {}, group.rule),
      html("span", { class: "condition" }, group.condition),
      html("span", { class: "hint" }, counted(group.count, "finding"),
        group.share > 0 && `, ${percent(group.share)} of the counts`)),
    table.node,
    unlisted > 0 && hint(`profkit validate --format json lists ${number(unlisted)} more.`),
    html("dl", {}, advice.flatMap(([label, text]) => [html("dt", {}, label), html("dd", {}, text)])));
}

function findingsSection(data) {
  return section("findings", "Findings", data.groups.map((group) => findingGroup(group, data)));
}

function factsSection(profile) {
  const version = profile.version === null ? "" : `, version ${profile.version}`;
  const lines = [["kind", profile.title], ["format", profile.format && profile.format + version],
    ["flags", profile.flags.join(", ")], ...profile.lines].filter(([, value]) => value || value === 0);
  return section("facts", "Profile", html("dl", {}, lines.flatMap(([label, value, remark]) => [
    html("dt", {}, label),
    html("dd", {}, number(value), remark && html("span", { class: "hint" }, " ", remark))])));
}
