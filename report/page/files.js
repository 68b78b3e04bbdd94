// The weight of each source file, and the functions that never ran, as `profkit show --by file` gives them.

function filesSection({ source, filesFailure, profile, relative, commands }) {
  if (!source) return filesFailure && section("files", "Files", hint(`The source files are not known: ${filesFailure}`));
  const { files, never_ran: idle } = source, sampled = profile.kind === "samples";
  const pathOf = (row) => row.file ?? "(not known)";
  const idleTitle = sampled ? "Functions without samples" : "Functions that never ran";
  const tables = [
    dataTable("Files", [
      nameColumn("File", pathOf, (row) => pathCell(pathOf(row))),
      !relative && shareColumn("Share", `% of ${profile.unit}`, (row) => row.share, files[0].share),
      numberColumn("Total", profile.unit, (row) => row.total),
      numberColumn("Holds", "functions", (row) => row.functions),
      numberColumn(sampled ? "Unsampled" : "Never ran", "functions", (row) => row.never_ran),
    ].filter(Boolean), files, { sortedBy: "Total" }),
    dataTable(idleTitle, [
      nameColumn("Function", (row) => row.demangled, namedLink), pathColumn("File", (row) => row.file),
      numberColumn("Line", "number", (row) => row.line, (line) => `${line ?? ""}`),
    ], idle)];
  const status = html("span", { class: "hint", role: "status" });
  const box = searchBox("files", "Search paths", (query) => {
    const matches = wordMatcher(query);
    const [rows] = tables.map((table) => table.filter((row) => matches(pathOf(row))));
    const untrained = rows.filter((row) => row.never_ran === row.functions).length;
    status.textContent = [counted(rows.length, "file"),
      !relative && `${percent(shareOf(sumOf(rows, (row) => row.total ?? 0), sumOf(files, (row) => row.total ?? 0)) ?? 0)} of the ${profile.unit}`,
      `${counted(untrained, "file")} ${sampled ? "without samples" : "that never ran"}`].filter(Boolean).join(", ");
  });
  const idleCount = sumOf(files, (row) => row.never_ran);
  return section("files", "Files", html("div", { class: "toolbar" }, box, status), tables[0].node,
    idle.length > 0 && [html("h3", {}, idleTitle), tables[1].node],
    leftOut(idle.length, idleCount, commands.files));
}
