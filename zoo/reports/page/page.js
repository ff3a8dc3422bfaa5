"use strict";
const COLOURS = ["#1f77b4", "#d95f02", "#2a8f2a", "#c62828", "#7b52ab", "#8c564b", "#c2459b", "#0e8c99"];
const MAX_LABELS = 60;

// Text only ever enters the page as text nodes.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const sum = (values) => values.reduce((a, b) => a + b, 0);
const nameOf = (row) => (row.width === 1 ? row.model : `${row.model} x${row.width}`);

function makeSortable(table) {
  const units = { k: 1e3, M: 1e6, G: 1e9, min: 60, h: 3600 };
  const valueOf = (text) => {
    const found = text.replaceAll(",", "").match(/^([\d.]+) ?(\w*)/);
    return found ? Number(found[1]) * (units[found[2]] || 1) : -1;
  };
  [...table.tHead.rows[0].cells].forEach((heading, column, headings) => {
    heading.onclick = () => {
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      const body = table.tBodies[0];
      const keyed = [...body.rows].map((row) => [row.cells[column].textContent, row]);
      keyed.sort(([a], [b]) => sign * ((column && valueOf(a) - valueOf(b)) || a.localeCompare(b)));
      keyed.forEach(([, row]) => body.append(row));
    };
  });
}

function linearTicks(values) {
  const low = Math.min(...values), high = Math.max(...values);
  const rough = (high - low || Math.abs(high) || 1) / 5, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((multiple) => multiple * power >= rough);
  const first = Math.floor(low / step), count = Math.max(1, Math.ceil(high / step) - first);
  return Array.from({ length: count + 1 }, (_, n) => Number(((first + n) * step).toPrecision(10)));
}

function powerTicks(values) {
  const first = Math.floor(Math.log10(Math.min(...values)));
  const count = Math.floor(Math.log10(Math.max(...values))) + 2 - first;
  return Array.from({ length: count }, (_, n) => Number(`1e${first + n}`));
}

// An empty chart, and the functions that place values in it.
function chart(width, height, xTicks, yTicks, warp = (value) => value) {
  const scale = (ticks, from, to, f) => (value) =>
    from + ((to - from) * (f(value) - f(ticks[0]))) / (f(ticks.at(-1)) - f(ticks[0]));
  const frame = { left: 55, right: width - 45, top: 20, bottom: height - 30 };
  const x = scale(xTicks, frame.left, frame.right, warp);
  const y = scale(yTicks, frame.bottom, frame.top, (value) => value);
  const root = svg("svg", { viewBox: `0 0 ${width} ${height}`, width, height, role: "img" });
  const rule = (x1, y1, x2, y2) => svg("line", { x1, y1, x2, y2, stroke: "#e4e4e4" });
  const mark = (at, anchor, tick) =>
    svg("text", { ...at, "text-anchor": anchor, fill: "#555" }, tick.toLocaleString("en"));
  for (const tick of xTicks)
    root.append(rule(x(tick), frame.top, x(tick), frame.bottom), mark({ x: x(tick), y: height - 8 }, "middle", tick));
  for (const tick of yTicks)
    root.append(rule(frame.left, y(tick), frame.right, y(tick)), mark({ x: 47, y: y(tick) + 4 }, "end", tick));
  const line = (points, style) =>
    root.append(svg("polyline", { points: points.map(([a, b]) => `${x(a)},${y(b)}`).join(" "), fill: "none", ...style }));
  return { root, frame, x, y, line };
}

// Each label takes the first free place around its point. One that finds none is left to the tooltip.
function placeLabels({ root, frame }, points, labelled) {
  const taken = points.map(({ x, y }) => ({ x: x - 5, y: y - 5, width: 10, height: 10 }));
  const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
  for (const point of labelled.slice(0, MAX_LABELS)) {
    const text = root.appendChild(svg("text", { class: "label", fill: point.colour }, point.row.model));
    const width = text.getBBox().width + 2, height = 16;
    const places = [-8, -22, 6, -36, 20].flatMap((dy, far) =>
      [7, -7 - width, -width / 2].map((dx) => ({ x: point.x + dx, y: point.y + dy, width, height, far })));
    const place = places.find((box) =>
      box.x > frame.left && box.x + width < frame.right + 45 && box.y > 0 && box.y + height < frame.bottom &&
      !taken.some((other) => overlap(box, other)));
    if (!place) { text.remove(); continue; }
    taken.push(place);
    fill(text, { x: place.x + 1, y: place.y + 12 }, []);
    if (place.far > 2) {
      const x2 = Math.min(Math.max(point.x, place.x), place.x + width), y2 = place.y + (place.y < point.y ? height : 0);
      root.append(svg("line", { x1: point.x, y1: point.y, x2, y2, stroke: point.colour, opacity: 0.4 }));
    }
  }
}

function drawPlot(holder, allRows, cost, choose) {
  const rows = allRows.filter((row) => row[cost] > 0).sort((a, b) => a[cost] - b[cost] || b.f1 - a.f1);
  if (!rows.length) return holder.replaceChildren(html("p", { class: "note" }, "No row has this measure."));
  const plot = chart(1100, 480, powerTicks(rows.map((row) => row[cost])), linearTicks(rows.map((row) => row.f1)), Math.log);
  holder.replaceChildren(plot.root);

  const front = [];
  for (const row of rows) if (!front.length || row.f1 > front.at(-1).f1) front.push(row);
  const steps = front.flatMap((row, n) => [[row[cost], row.f1], [(front[n + 1] || rows.at(-1))[cost], row.f1]]);
  plot.line(steps, { class: "front", stroke: "#c8c8c8", "stroke-width": 4 });

  const models = [...new Set(allRows.map((row) => row.model))];
  const colours = new Map(models.map((model, n) => [model, COLOURS[n % COLOURS.length]]));
  const points = rows.map((row) => ({ row, x: plot.x(row[cost]), y: plot.y(row.f1), colour: colours.get(row.model) }));
  const families = new Map();
  for (const point of points) {
    const key = JSON.stringify([point.row.model, point.row.recipe]);
    families.set(key, [...(families.get(key) || []), point]);
  }
  for (const family of families.values())
    if (family.length > 1) plot.line(family.map(({ row }) => [row[cost], row.f1]), { class: "family", stroke: family[0].colour });
  for (const { row, x, y, colour } of points) {
    const tip = svg("title", {}, `${nameOf(row)}: ${row.f1.toFixed(3)}`);
    plot.root.appendChild(svg("circle", { cx: x, cy: y, r: 4.5, fill: colour }, tip)).onclick = () => choose(row);
  }
  const tops = [...families.values()].map((family) => family.reduce((a, b) => (b.row.f1 > a.row.f1 ? b : a)));
  placeLabels(plot, points, tops.sort((a, b) => front.includes(b.row) - front.includes(a.row) || b.row.f1 - a.row.f1));
}

function drawDetails(holder, classes, row) {
  const panel = (title, content) => html("div", { class: "scroll" }, html("h4", {}, title), content);
  const line = (tag, texts) => html("tr", {}, ...texts.map((text) => html(tag, {}, text)));
  const matrix = html("table", { class: "matrix" }, line("th", ["true class", ...classes.map((_, n) => n + 1), "F1"]));
  row.confusion.forEach((counts, n) => {
    const total = sum(counts), mentions = total + sum(row.confusion.map((other) => other[n]));
    const f1 = mentions ? ((2 * counts[n]) / mentions).toFixed(3) : "";
    const cells = matrix.appendChild(line("td", [`${n + 1} ${classes[n]}`, ...counts, f1])).cells;
    counts.forEach((count, m) => (cells[m + 1].style.background = `rgba(31,119,180,${0.6 * Math.sqrt(count / (total || 1))})`));
  });
  const subjects = html("table", {}, ...row.subjects.map(([name, f1]) => line("td", [name, f1.toFixed(3)])));
  holder.replaceChildren(
    html("h3", {}, [nameOf(row), row.recipe].filter(Boolean).join(", ")),
    panel(`Confusions${row.runs > 1 ? `, summed over ${row.runs} runs` : ""}, and F1 by class`, matrix),
    panel("Weighted F1 by subject", subjects),
  );
  if (row.curve.length) {
    const curve = chart(430, 240, linearTicks([0, ...row.curve.map(([step]) => step)]), linearTicks(row.curve.map(([, f1]) => f1)));
    curve.line(row.curve, { stroke: COLOURS[0], "stroke-width": 2 });
    for (const [step, f1] of row.curve) curve.root.append(svg("circle", { cx: curve.x(step), cy: curve.y(f1), r: 2, fill: COLOURS[0] }));
    holder.append(panel("Validation F1 by step, in the first run", curve.root));
  }
}

document.querySelectorAll("table.sortable").forEach(makeSortable);
document.querySelectorAll("section").forEach((section, number) => {
  const { classes, rows } = TABLES[number];
  const lines = [...section.querySelector("tbody").rows], select = section.querySelector("select");
  const choose = (row) => {
    lines.forEach((line, n) => line.classList.toggle("chosen", rows[n] === row));
    drawDetails(section.querySelector(".details"), classes, row);
  };
  lines.forEach((line, n) => (line.onclick = () => {
    choose(rows[n]);
    section.querySelector(".details").scrollIntoView({ block: "nearest" });
  }));
  select.onchange = () => drawPlot(section.querySelector(".plot"), rows, select.value, choose);
  select.onchange();
  choose(rows[0]);
});
