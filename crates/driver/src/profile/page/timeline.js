
// The timeline: a canvas for each lane under one axis, all of which show the same stretch of the run.

const HINT = "Drag to move. Pinch, or turn the wheel with Ctrl held, to zoom. Click a bar for its source.";
const SHORTEST_VIEW = 1000;
const whole = Math.max(data.timeline.length, SHORTEST_VIEW);
let view = { start: 0, length: whole };

const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);
const colours = Object.fromEntries(data.origins.map(({ kind }) => [kind, colour(kind)]));
const lanes = [];

function clear(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  pen.textBaseline = "middle";
  return { pen, width, height, xOf: (time) => ((time - view.start) / view.length) * width };
}

function drawAxis() {
  const { pen, width, height, xOf } = clear(axis);
  const least = (view.length * 90) / Math.max(width, 1);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * [1, 2, 5, 10].find((factor) => power * factor >= least);
  const [size, unit] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].find(([size]) => view.start + view.length >= size);
  const decimals = Math.max(0, Math.ceil(Math.log10(size / step) - 1e-9));
  pen.fillStyle = colour("faint");
  for (let tick = Math.ceil(view.start / step); tick * step < view.start + view.length; tick++) {
    const [x, label] = [Math.round(xOf(tick * step)), `${((tick * step) / size).toFixed(decimals)} ${unit}`];
    pen.fillRect(x, 6, 1, height);
    if (x + 4 + pen.measureText(label).width < width) pen.fillText(label, x + 4, height / 2 + 1);
  }
}

function drawLane({ canvas, bars }) {
  const { pen, width, height, xOf } = clear(canvas);
  for (const [start, end, number, count, time] of bars) {
    const [left, right] = [Math.max(xOf(start), 0), Math.min(xOf(end), width)];
    if (right < left) continue;
    const origin = data.origins[number];
    // A bar of several events is as tall as the lane was busy.
    const top = count > 1 ? (height - 3) * Math.max(0, 1 - time / (end - start || 1)) : 0;
    pen.globalAlpha = chosen && !isAt(origin, chosen) ? 0.25 : 1;
    pen.fillStyle = colours[origin.kind];
    pen.fillRect(left, top, right - left > 4 ? right - left - 1 : Math.max(right - left, 1), height);
    if (count === 1 && right - left > 40 && pen.measureText(origin.name).width + 8 < right - left) {
      pen.fillStyle = "#fff";
      pen.fillText(origin.name, left + 4, height / 2 + 1);
    }
  }
}

function draw() {
  drawAxis();
  lanes.forEach(drawLane);
}

function look(start, length) {
  view = { start: Math.min(Math.max(start, 0), whole - length), length };
  draw();
}

// The moment that is `share` of the way across stays where it is.
function zoom(factor, share = 0.5) {
  const length = Math.min(Math.max(view.length / factor, SHORTEST_VIEW), whole);
  look(view.start + (view.length - length) * share, length);
}

const shareAt = (event) => (event.clientX - event.target.getBoundingClientRect().left) / event.target.clientWidth;

// The nearest one within a few pixels.
function barAt(event, bars) {
  const time = view.start + view.length * shareAt(event);
  let [nearest, least] = [null, (3 * view.length) / event.target.clientWidth];
  for (const bar of bars) {
    const distance = Math.max(bar[0] - time, time - bar[1], 0);
    if (distance <= least) [nearest, least] = [bar, distance];
  }
  return nearest;
}

function describe([start, , number, count, time, bytes]) {
  const { name } = data.origins[number];
  const what = count === 1 ? name : `${asCount(count)} events, of which the longest is ${name}`;
  return `${what}: ${time ? asTime(time) : "not timed"}${bytes ? `, ${asBytes(bytes)}` : ""}, from ${(start / 1e6).toFixed(3)} ms`;
}

function addCanvas(label, bars) {
  add(byId("timeline"), "span", label);
  const canvas = add(byId("timeline"), "canvas");
  let grip = null;
  canvas.onwheel = (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoom(Math.exp(-Math.min(Math.max(event.deltaY, -40), 40) / 100), shareAt(event));
  };
  canvas.onpointerdown = (event) => {
    grip = { x: event.clientX, start: view.start, hasMoved: false };
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    if (grip && event.buttons && (grip.hasMoved ||= Math.abs(event.clientX - grip.x) > 3)) {
      look(grip.start - ((event.clientX - grip.x) / canvas.clientWidth) * view.length, view.length);
    }
    const bar = barAt(event, bars);
    byId("detail").textContent = bar ? describe(bar) : HINT;
  };
  canvas.onclick = (event) => grip?.hasMoved || choose(data.origins[barAt(event, bars)?.[2]] ?? null);
  return canvas;
}

const axis = addCanvas("", []);
const hasProcesses = data.timeline.rows.some((row) => row.process !== data.timeline.rows[0].process);
data.timeline.rows.forEach(({ process, name, bars }, index, rows) => {
  if (hasProcesses && process !== rows[index - 1]?.process) add(byId("timeline"), "b", process);
  // Short bars are drawn last, so that their neighbours don't hide them.
  bars.sort((one, other) => other[1] - other[0] - (one[1] - one[0]));
  const canvas = addCanvas(name, bars);
  canvas.className = "lane";
  lanes.push({ canvas, bars });
});
if (data.timeline.left_out) add(byId("timeline"), "b", `The ${asCount(data.timeline.left_out)} least busy lanes are left out.`);
for (const kind of Object.keys(colours).sort()) {
  add(byId("legend"), "i").style.background = colours[kind];
  byId("legend").append(kind);
}
byId("detail").textContent = HINT;
byId("zoom-in").onclick = () => zoom(2);
byId("zoom-out").onclick = () => zoom(0.5);
byId("zoom-all").onclick = () => look(0, whole);
addEventListener("choice", draw);
addEventListener("resize", draw);
draw();
