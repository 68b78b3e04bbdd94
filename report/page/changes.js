// What changed since the baseline, one group of changes at a time.

const CHANGE_MEANINGS = {
  hotter: "These have a larger share of the profile than in the baseline. Their weight is the difference.",
  colder: "These have a smaller share of the profile than in the baseline. Their weight is the difference.",
  appeared: "These have counts now, and were absent from the baseline or never ran in it. Their weight is their new share.",
  vanished: "These had counts in the baseline, and are absent now or never ran. Their weight is their old share.",
  reshaped: "The hash, checksum or blocks of these differ, so their old counts no longer apply. Their weight is the larger share.",
  shifted: "More moved between the blocks of these than into or out of them. Their weight is what moved.",
};

// Frequencies per call do not say which function is hotter.
const PER_CALL_TITLES = { hotter: "Larger share", colder: "Smaller share" };

function readChanges({ diff, relative }) {
  const groups = diff.groups.filter(([, , count]) => count > 0).map(([id, title, count, weight]) =>
    ({ id, title: (relative && PER_CALL_TITLES[id]) || title, count, weight }));
  const changes = diff.changes.map(([group, stored, name, weight, difference, before, after, , , alike]) =>
    ({ group: groups.find(({ id }) => id === group), id: stored, name, weight, difference, before, after, alike }));
  return { groups, changes };
}

function signedPercent(difference) {
  return (difference > 0 ? "+" : difference < 0 ? "\u2212" : "") + percent(Math.abs(difference));
}

function presence(share) {
  return share === null ? "absent" : percent(share);
}

// An absent function sorts below one that never ran.
function sideColumn(title, unit, side) {
  return numberColumn(title, `% of ${unit}`, (change) => change[side] ?? -1e-9,
    (share) => presence(share < 0 ? null : share));
}

function changesTable(changes, unit) {
  return dataTable("Changes", [
    nameColumn("Function", (change) => change.name, functionLink),
    shareColumn("Weight", `% of ${unit}`, (change) => change.weight, changes[0].weight),
    numberColumn("Change", "% points", (change) => change.difference, signedPercent),
    sideColumn("Old", unit, "before"), sideColumn("New", unit, "after"),
    numberColumn("Alike", "% inside", (change) => change.alike, percent),
  ], changes, { sortedBy: "Weight" }).node;
}

function changesSection({ diff, profile, commands }, { groups, changes }) {
  const intro = hint(`${percent(diff.similarity)} like `, html("code", {}, diff.old.file ?? "the baseline"),
    `, comparing ${diff.compared} as shares of each profile. A longer run of the same work would be 100% alike.`);
  if (!groups.length) return section("changes", "Changes", intro, "Nothing changed.");
  const heaviest = groups.reduce((best, group) => (group.weight > best.weight ? group : best));
  const tabs = groups.map(({ id, title, count, weight }) =>
    html("button", { class: "tab", onclick: () => address.set({ change: id }) },
      html("b", {}, title), html("span", {}, `${percent(weight)} in ${counted(count, "function")}`)));
  const panel = html("div");

  address.watch("change", (id) => {
    const chosen = groups.find((group) => group.id === id) ?? heaviest;
    const listed = changes.filter((change) => change.group === chosen);
    tabs.forEach((tab, index) => tab.setAttribute("aria-pressed", groups[index] === chosen));
    refill(panel, html("p", { class: "meaning" }, CHANGE_MEANINGS[chosen.id]), changesTable(listed, profile.unit),
      leftOut(listed.length, chosen.count, commands.changes));
  });
  return section("changes", "Changes", intro, html("div", { class: "tabs" }, tabs), panel);
}
