// The findings of each rule, with the command that repairs or lists them.

function readFindings({ groups }) {
  return groups.map((group) => ({ ...group,
    findings: group.findings.map(([message, id, name, file, line, share]) => ({ message, id, name, file, line, share })) }));
}

function findingCell({ message, id, name, file, line }, subject) {
  const place = file !== null && (file !== subject || line > 0) && `${file}${line ? `:${line}` : ""}: `;
  return [place && html("span", { class: "hint" }, place), id !== null && [functionLink({ id, name }), ": "], message];
}

function findingCommands(group, commands) {
  const some = group.repairable < group.count ? ` ${number(group.repairable)} of them` : "";
  const unlisted = group.count - group.findings.length;
  return [
    [`To repair${some}`, group.repairable > 0 && commands.fix],
    ["To repair, losing data", group.lossy && commands.fixWithLoss],
    unlisted ? [`To list ${number(unlisted)} more`, commands.findings] : ["To check again", commands.validate],
  ].map(([label, command]) => [label, command && commandBox(command)]);
}

function findingGroup(group, { subject, commands }) {
  const table = dataTable(`Findings of ${group.rule}`, [
    nameColumn("Finding", (finding) => finding.name ?? finding.message, (finding) => findingCell(finding, subject)),
    numberColumn("At stake", "% of counts", (finding) => finding.share || null, percent),
  ], group.findings, { wrap: true });
  const node = html("details", { class: "group", "data-rule": group.rule },
    html("summary", { onclick: toggle },
      badge(group.severity), html("code", {}, group.rule), html("span", { class: "condition" }, group.condition),
      html("span", { class: "hint" }, counted(group.count, "finding"),
        group.share > 0 && `, ${percent(group.share)} of the counts`)),
    table.node,
    definitions([["Consequence", group.consequence], ["Remedy", group.remedy], ["Repair", group.repair],
      ...findingCommands(group, commands)]));

  function toggle(event) {
    event.preventDefault();
    address.set({ finding: node.open ? "none" : group.rule });
  }

  return node;
}

// One rule is open at a time. At first that is the gravest, unless it is only a note.
function findingsSection(data, groups) {
  const nodes = groups.map((group) => findingGroup(group, data));
  address.watch("finding", (rule) => {
    const open = rule || (groups[0].severity !== "note" && groups[0].rule);
    for (const node of nodes) node.open = node.dataset.rule === open;
    if (rule) nodes.find((node) => node.open)?.scrollIntoView({ block: "nearest" });
  });
  return section("findings", "Findings", nodes);
}
