// Puts the page together from its data.

// A path's directory is dimmed.
function heading(title) {
  const split = title.includes(" ") ? 0 : title.lastIndexOf("/") + 1;
  return html("h1", {}, html("span", {}, title.slice(0, split)), title.slice(split));
}

function page(data) {
  const { profile, functions, curve, flame, diff } = data;
  document.title = `${data.title}: ${data.verdict}`;
  const parts = [
    data.groups.length > 0 && findingsSection(data),
    profile && html("div", { class: "columns" }, factsSection(profile), curveSection(profile, functions, curve)),
    flame && flameSection(flame, profile.unit),
    diff && changesSection(diff),
    profile && functions.length > 0 && functionsSection(profile, functions),
  ];
  const content = html("main", {}, verdictBanner(data), parts);
  const links = [...content.querySelectorAll("section:not(#curve)")].map((part) =>
    html("a", { href: `#${part.id}` }, part.querySelector("h2").textContent));
  return [html("header", {}, heading(data.title), html("nav", {}, links)), content,
    html("footer", { class: "hint" }, `profkit ${data.version}`)];
}

const source = document.getElementById("data");
source.remove();
document.body.prepend(...page(JSON.parse(source.textContent)));
