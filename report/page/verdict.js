// The verdict, and what the profile is.

function tile(value, label) {
  return html("div", { class: "tile" }, html("b", {}, value), html("span", {}, label));
}

function verdictBanner(data) {
  const state = !data.passed ? "error" : data.worst === "warning" ? "warning" : "good";
  const mark = { good: "\u2713", warning: "!", error: "\u2715" }[state];
  const applies = data.appliesByNames ? "applies, judging by names" : "applies to the build";
  return html("div", { id: "verdict", class: state },
    html("span", { class: "mark", "aria-hidden": "true" }, mark),
    html("strong", {}, capitalized(data.verdict)),
    data.applies !== undefined && tile(percent(data.applies), applies),
    data.diff && tile(percent(data.diff.similarity), "like the baseline"),
    data.profile && tile(number(data.profile.functions), "functions"),
    data.failure && html("p", {}, data.failure),
    data.unchecked?.length > 0 && hint(`Not checked: ${data.unchecked.join("; ")}.`));
}

function factsSection({ profile, relative }) {
  const version = profile.version === null ? "" : `, version ${profile.version}`;
  return section("facts", "Profile",
    relative && html("p", {}, "This profile gives the executions of each block per call of its function, and no ",
      "numbers of calls. It does not say which functions run most."),
    definitions([["kind", profile.title], ["format", profile.format && profile.format + version],
      ["flags", profile.flags.join(", ")],
      ...profile.lines.map(([label, value, remark]) =>
        [label, [number(value), remark && html("span", { class: "hint" }, " ", remark)]])]));
}
