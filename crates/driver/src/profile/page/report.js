// The advice, the tables and the source. What comes from the run goes into the page only as text.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

function add(parent, tag, text = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  return child;
}

function scaled(value, units) {
  let unit = 0;
  for (; value >= 999.5 && unit + 1 < units.length; unit++) value /= 1000;
  return `${value.toFixed(unit === 0 ? 0 : (value < 99.95) + (value < 9.995))} ${units[unit]}`;
}
const asTime = (value) => (value ? scaled(value, ["ns", "µs", "ms", "s"]) : "–");
const asBytes = (value) => (value ? scaled(value, ["B", "kB", "MB", "GB", "TB"]) : "–");
const asCount = (value) => value.toLocaleString("en");
const asPlace = (place) => (place.file ? `${place.file}:${place.line} in ${place.function}` : place.function);
const isAt = (one, other) => one.file === other.file && one.line === other.line && one.function === other.function;

let shownSource = null;
function showSource(source) {
  if (source === shownSource) return;
  shownSource = source;
  byId("files").selectedIndex = data.sources.indexOf(source);
  byId("source-note").textContent = source.note;
  const regions = data.regions.filter((region) => region.file === source.file);
  const lines = document.createDocumentFragment();
  (source.text ? source.text.replace(/\r?\n$/, "").split(/\r?\n/) : []).forEach((text, index) => {
    const line = add(lines, "div");
    const here = regions.filter((region) => region.line === index + 1);
    add(line, "span", here.length ? asTime(here.reduce((sum, region) => sum + region.time, 0)) : "");
    add(line, "span", index + 1);
    line.append(text);
    if (here.length) leadTo(line, here[0]);
  });
  byId("source").replaceChildren(lines);
}

// The directive that the source, the tables and the timeline pick out.
let chosen = null;
const places = new WeakMap();
function choose(place) {
  chosen = place;
  const source = place && data.sources.find((source) => source.file === place.file);
  if (source) showSource(source);
  for (const element of document.querySelectorAll("[tabindex]")) {
    element.classList.toggle("chosen", place !== null && isAt(places.get(element), place));
  }
  if (source) reveal(place.own_line ?? place.line);
  dispatchEvent(new Event("choice"));
}

function reveal(line) {
  const pane = byId("source");
  const top = pane.children[line - 1]?.offsetTop - pane.offsetTop;
  if (top < pane.scrollTop || top > pane.scrollTop + pane.clientHeight - 80) pane.scrollTop = top - pane.clientHeight / 3;
}

function leadTo(element, place) {
  places.set(element, place);
  element.tabIndex = 0;
  element.onclick = () => choose(chosen && isAt(chosen, place) ? null : place);
  element.onkeydown = (event) => event.key === "Enter" && element.click();
}

// Each column is its heading, and a function from a row to its text.
function fill(table, rows, columns) {
  if (!rows.length) return;
  const headings = add(table, "tr");
  for (const [heading] of columns) add(headings, "th", heading);
  for (const row of rows) {
    const line = add(table, "tr");
    for (const [, cell] of columns) add(line, "td", cell(row));
    leadTo(line, row);
  }
}

document.title = byId("command").textContent = `Profile of ${data.command}`;
byId("notes").textContent = data.notes.join(" ");
for (const advice of data.advice) {
  const item = add(byId("advice"), "li");
  advice.text.split("`").forEach((part, index) => add(item, index % 2 ? "code" : "span", part));
  leadTo(item, advice);
}
fill(byId("regions"), data.regions, [
  ["region", (it) => (it.file ? `${it.directive} at ${asPlace(it)}` : it.directive)],
  ["on", (it) => it.target],
  ["time", (it) => asTime(it.time)],
  ["calls", (it) => asCount(it.host.count)],
  ["host", (it) => asTime(it.host.time)],
  ["kernels", (it) => asTime(it.kernels.time)],
  ["copies", (it) => asTime(it.copies.time)],
  ["moved", (it) => asBytes(it.copies.bytes)],
]);
fill(byId("variables"), data.variables, [
  ["variable", (it) => `${it.name} at ${asPlace(it)}`],
  ["to device", (it) => asBytes(it.uploads.bytes)],
  ["times", (it) => asCount(it.uploads.count)],
  ["to host", (it) => asBytes(it.downloads.bytes)],
  ["times", (it) => asCount(it.downloads.count)],
  ["time", (it) => asTime(it.uploads.time + it.downloads.time)],
]);
for (const source of data.sources) add(byId("files"), "option", source.file);
byId("files").onchange = (event) => showSource(data.sources[event.target.selectedIndex]);
if (data.sources.length) {
  showSource(data.sources[0]);
  reveal(data.regions.find((region) => region.file).line);
}
