// What changed since the baseline, one kind of change at a time.

function changeRow([, stored, readable, weight, difference, before, after, , , alike], heaviest) {
  const sign = difference > 0 ? "+" : difference < 0 ? "\u2212" : "";
  return html("tr", {},
    barCell(sign + percent(Math.abs(difference)), heaviest && weight / heaviest, difference < 0 ? "colder" : "hotter"),
    numberCell(before === null ? "absent" : percent(before), before === null ? "hint" : ""),
    numberCell(after === null ? "absent" : percent(after), after === null ? "hint" : ""),
    numberCell(percent(alike)), nameCell(readable, stored));
}

function changesSection(diff) {
  const intro = hint(`${percent(diff.similarity)} like `, html("code", {}, diff.old.file ?? "the baseline"),
    `, comparing ${diff.compared} as shares of each profile.`);
  const groups = diff.groups.filter(([, , count]) => count > 0);
  if (!groups.length) return section("changes", "Changes", intro, "Nothing changed.");
  const heaviest = diff.changes.reduce((most, change) => Math.max(most, change[3]), 0);
  const headings = ["Change", "Old", "New", "Alike inside"].map((text) => html("th", { class: "number" }, text));
  const table = pagedTable([...headings, html("th", {}, "Function")], (change) => changeRow(change, heaviest), 8);
  const unlisted = hint();
  const tabs = groups.map(([id, title, count, weight]) =>
    html("button", { class: "tab", "data-change": id, onclick: () => choose(id, count) },
      html("b", {}, title), html("span", {}, `${percent(weight)} in ${counted(count, "function")}`)));

  function choose(id, count) {
    const changes = diff.changes.filter((change) => change[0] === id);
    for (const tab of tabs) tab.setAttribute("aria-pressed", tab.dataset.change === id);
    table.show(changes);
    unlisted.textContent = count > changes.length
      ? `These are the heaviest ${changes.length}; profkit diff --all lists the rest.` : "";
  }

  const [id, , count] = groups.reduce((best, group) => (group[3] > best[3] ? group : best));
  choose(id, count);
  return section("changes", "Changes", intro, html("div", { class: "tabs" }, tabs), table.node, unlisted);
}
