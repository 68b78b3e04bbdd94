// What each run adds to the training, as `profkit runs` gives it.

function runsTable({ runs, unit, compared }) {
  return dataTable("Runs", [
    nameColumn("Run", (run) => run.run, (run) => pathCell(run.run)),
    shareColumn("Share", `% of ${unit}`, (run) => run.share, runs[0].share),
    numberColumn("Total", unit, (run) => run.total),
    numberColumn("Files", "profiles", (run) => (run.files > 1 ? run.files : null)),
    numberColumn("Only here", "functions", (run) => run.only_functions),
    numberColumn("Only here", compared, (run) => run.only_blocks),
    wordColumn("Kept", (run) => (run.kept ? "yes" : "no")),
    numberColumn("Alike", "% like its twin", (run) => run.twin_similarity, percent),
    pathColumn("Nearest twin", (run) => run.twin),
  ], runs, { sortedBy: "Share" }).node;
}

function soleReachPart({ only, onlyCount, compared }, command) {
  return only.length > 0 && [
    html("h3", {}, "What only one run reaches"),
    dataTable("What only one run reaches", [
      nameColumn("Function", (row) => row.demangled, namedLink), pathColumn("Run", (row) => row.run),
      numberColumn("Only here", compared, (row) => row.blocks),
      wordColumn("All of it", (row) => (row.whole ? "yes" : "no")),
    ], only).node,
    leftOut(only.length, onlyCount, command)];
}

function runsSection({ runs, runsFailure, commands }) {
  if (!runs) return runsFailure && section("runs", "Runs", hint(`The runs cannot be compared: ${runsFailure}`));
  const kept = runs.smallest_set;
  return section("runs", "Runs",
    kept.count > 0 && html("p", {}, `The smallest set found keeps ${number(kept.count)} of the ${number(runs.count)} runs. `,
      `It is ${percent(kept.similarity)} like the whole, and reaches the same ${runs.compared}.`),
    runsTable(runs),
    leftOut(runs.runs.length, runs.count, commands.runs),
    !runs.exact_twins && hint("With so many runs, a twin is the nearest of the likely ones."),
    soleReachPart(runs, commands.runs));
}
