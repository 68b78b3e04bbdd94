// The view lives in the address, as #key=value&key=value. Controls only change the address, and
// the sections follow it, so a link, a reload and Back all take the same path.

const address = {
  watchers: [],

  get(key) {
    return new URLSearchParams(location.hash.slice(1)).get(key) ?? "";
  },

  // An empty value removes its key. `replace` adds no step to the history.
  set(changes, { replace = false } = {}) {
    const view = new URLSearchParams(location.hash.slice(1));
    for (const [key, value] of Object.entries(changes)) {
      if (value === "") view.delete(key);
      else view.set(key, value);
    }
    if (`${view}` === location.hash.slice(1)) return;
    history[replace ? "replaceState" : "pushState"](null, "", `#${view}`);
    address.apply();
  },

  // Calls `show` with the value once the page stands, and again whenever it changes.
  watch(key, show) {
    address.watchers.push({ key, show, shown: null });
  },

  apply() {
    for (const watcher of address.watchers) {
      const value = address.get(watcher.key);
      if (value !== watcher.shown) watcher.show(watcher.shown = value);
    }
  },
};

// A plain click keeps the rest of the view. A new tab gets only these changes.
function viewLink(changes, attributes, ...children) {
  function onclick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    address.set(changes);
  }
  const view = new URLSearchParams(Object.entries(changes).filter(([, value]) => value !== ""));
  return html("a", { href: `#${view}`, onclick, ...attributes }, ...children);
}

// One stay in the box is one step of the history, however many keys are typed.
function searchBox(key, label, show) {
  let typing = false;
  const box = html("input", { type: "search", placeholder: label, "aria-label": label, spellcheck: "false",
    onblur() { typing = false; },
    oninput() {
      address.set({ [key]: box.value }, { replace: typing });
      typing = true;
    } });
  addEventListener("popstate", () => { typing = false; });
  address.watch(key, (query) => {
    if (box.value !== query) box.value = query;
    show(query.trim());
  });
  return box;
}
