// Spelling numbers and shell words, and matching what people type.

const grouping = new Intl.NumberFormat("en-US", { maximumFractionDigits: 4 });

// A count above 2^53 arrives as a string of digits.
function number(value) {
  if (value === null || value === undefined) return "";
  if (typeof value !== "string") return grouping.format(value);
  return /^\d+$/.test(value) ? grouping.format(BigInt(value)) : value;
}

function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

// Only nothing is 0.00%, and only everything 100.00%.
function percent(share) {
  if (share === null || share === undefined) return "";
  if (share > 0 && share < 0.00005) return "<0.01%";
  return `${(share < 1 ? Math.min(share * 100, 99.99) : share * 100).toFixed(2)}%`;
}

function shareOf(part, whole) {
  return part !== null && part !== undefined && whole > 0 ? part / whole : null;
}

function sumOf(items, value) {
  return items.reduce((sum, item) => sum + Number(value(item)), 0);
}

function capitalized(text) {
  return text[0].toUpperCase() + text.slice(1);
}

function shellWord(word) {
  return /^[\w+./,:=@%-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function asPattern(text) {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

// A test of whether a text has every word of the query, in either case.
function wordMatcher(query) {
  const words = query.split(/\s+/).filter(Boolean).map((word) => new RegExp(asPattern(word), "i"));
  return (text) => words.every((word) => word.test(text));
}
