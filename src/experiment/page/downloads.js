// Gives each chart a button that saves it as SVG, and each table one that saves it as CSV.

const SVG = "http://www.w3.org/2000/svg";
// What the page's style sheets give to the parts of a drawing, and a file must carry itself.
const PAINT = ["fill", "stroke", "stroke-width", "stroke-linejoin"];
const TYPE = ["font-family", "font-size", "font-style", "font-weight"];
const ALIGNMENT = ["text-anchor", "dominant-baseline"];
const LEGEND_LINE = 20;

function add(parent, name, attributes, text = "") {
  const element = parent.appendChild(document.createElementNS(SVG, name));
  for (const [key, value] of Object.entries(attributes)) {
    element.setAttribute(key, typeof value === "number" ? +value.toFixed(2) : value);
  }
  // XML has no way to write most control characters.
  element.textContent = text.replace(/[\0-\x1f]/g, " ");
  return element;
}

function styles(element, names) {
  const style = getComputedStyle(element);
  return Object.fromEntries(names.map((name) => [name, style.getPropertyValue(name)]));
}

function addText(svg, element, x, middle, text) {
  const attributes = { x, y: middle, dy: "0.35em", fill: getComputedStyle(element).color };
  add(svg, "text", { ...attributes, ...styles(element, TYPE) }, text);
}

// A text node as the browser has broken it into lines.
function lines(node) {
  const [range, found] = [new Range(), []];
  for (const { 0: letter, index } of node.data.matchAll(/./gsu)) {
    range.setStart(node, index);
    range.setEnd(node, index + letter.length);
    const [box, last] = [range.getBoundingClientRect(), found.at(-1)];
    if (last && (!box.width || box.top < last.box.top + last.box.height / 2)) last.text += letter;
    else if (box.width && letter.trim()) found.push({ box, text: letter });
  }
  return found;
}

function standalone(drawing) {
  const copy = drawing.cloneNode(true);
  const [originals, copies] = [drawing, copy].map((root) => root.querySelectorAll("text, rect, polyline"));
  originals.forEach((original, index) => {
    const names = original.matches("text") ? ["fill", ...TYPE, ...ALIGNMENT] : PAINT;
    for (const pair of Object.entries(styles(original, names))) copies[index].setAttribute(...pair);
  });
  return copy;
}

// The card as it is shown: a sweep's charts are boxes of HTML, and a report's have their titles there.
function chartFile(card) {
  const origin = card.getBoundingClientRect();
  const place = ({ x, y, width, height }) => ({ x: x - origin.x, y: y - origin.y, width, height });
  const svg = document.createElementNS(SVG, "svg");
  const background = add(svg, "rect", { width: "100%", fill: getComputedStyle(card).backgroundColor });
  const draw = (node) => {
    if (node instanceof Text) {
      for (const { box, text } of lines(node)) {
        addText(svg, node.parentElement, box.x - origin.x, box.y - origin.y + box.height / 2, text.trim());
      }
    } else if (node instanceof Element && !node.matches(".save, .token")) {
      const [box, style] = [place(node.getBoundingClientRect()), getComputedStyle(node)];
      if (style.backgroundColor !== "rgba(0, 0, 0, 0)") {
        const rx = style.borderRadius.includes("%") ? box.width / 2 : parseFloat(style.borderRadius);
        add(svg, "rect", { ...box, rx, fill: style.backgroundColor, opacity: style.opacity });
      }
      if (node.matches("svg")) {
        add(svg, "svg", { ...box, viewBox: node.getAttribute("viewBox") }).append(...standalone(node).childNodes);
      } else node.childNodes.forEach(draw);
    }
  };
  card.childNodes.forEach(draw);

  let height = card.querySelector(".save").getBoundingClientRect().top - origin.y + 8;
  let width = origin.width;
  // Overlaid runs have one legend for many charts. What is under a run's own heading needs none.
  const legend = card.matches("figure:not(details *)") && document.querySelector(".legend");
  for (const entry of legend ? legend.children : []) {
    const fill = getComputedStyle(entry.querySelector(".swatch")).backgroundColor;
    add(svg, "circle", { cx: 22, cy: height + 6, r: 5, fill });
    addText(svg, entry, 33, height + 6, entry.textContent);
    [width, height] = [Math.max(width, entry.offsetWidth + 34), height + LEGEND_LINE];
  }
  [width, height] = [width, height].map(Math.ceil);
  background.setAttribute("height", height);
  for (const pair of Object.entries({ width, height, viewBox: `0 0 ${width} ${height}` })) svg.setAttribute(...pair);
  return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
}

// A spreadsheet would run text that begins like a formula.
function quoted(text) {
  return `"${text.replace(/^[=+\-@]/, "'$&").replaceAll('"', '""')}"`;
}

function figure(text) {
  const isNumber = /^[+\-−]?\d+(,\d{3})*(\.\d+)?%?$/.test(text);
  return isNumber ? text.replace(/[+,]/g, "").replace("−", "-") : quoted(text);
}

// A cell as fields: its value, the error after that, and its small print. Each may be empty.
function fields(cell) {
  const words = (nodes) => nodes.map((node) => node.textContent).join("").trim();
  const isNote = (node) => node.nodeName === "SMALL" && !node.textContent.startsWith("±");
  const nodes = [...cell.childNodes];
  const [main, note] = [words(nodes.filter((node) => !isNote(node))), words(nodes.filter(isNote))];
  // The first cell of a row is a name, whatever it looks like.
  const parts = cell.cellIndex === 0 ? [main, ""] : main.replace(/^[–·]$/, "").split(/\s*±\s*/);
  const [value, error = ""] = parts.map((text) => text && (cell.cellIndex === 0 ? quoted(text) : figure(text)));
  return [value, error, note && quoted(note)];
}

function tableFile(table) {
  const [head, ...body] = table.rows;
  const titles = [...head.cells].flatMap(({ colSpan, textContent }) =>
    Array.from({ length: colSpan }, (_, index) => (colSpan > 1 ? `${textContent} ${index + 1}` : textContent)),
  );
  const rows = [];
  let run = "";
  for (const { cells } of body) {
    // A row of one cell names the run of those under it.
    if (cells.length === 1) run = quoted(cells[0].textContent);
    else rows.push([run, ...[...cells].flatMap(fields)]);
  }
  const names = ["Run", ...titles.flatMap((title) => [title, `${title} error`, `${title} note`])];
  const isKept = (_, column) => rows.some((row) => row[column]);
  const text = [names.map(quoted), ...rows].map((row) => `${row.filter(isKept).join(",")}\r\n`);
  // Excel takes a file for UTF-8 only by its byte order mark.
  return new Blob(["\ufeff", ...text], { type: "text/csv" });
}

// By the page's title, and the nearest heading that is not after the element's first line.
function fileName(element, extension) {
  const isBefore = (heading) => heading.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING;
  const heading = element.querySelector("h3, .head b") ?? [...document.querySelectorAll("h2, h3")].findLast(isBefore);
  const words = `${document.querySelector("h1").textContent} ${heading?.textContent ?? ""}`.match(/[\p{L}\p{N}]+/gu);
  return `${(words ?? ["tercet"]).join("-").toLowerCase().slice(0, 100)}.${extension}`;
}

function button(element, extension, file) {
  const line = Object.assign(document.createElement("p"), { className: "save" });
  const onclick = () => {
    const href = URL.createObjectURL(file(element));
    Object.assign(document.createElement("a"), { href, download: fileName(element, extension) }).click();
  };
  line.append(Object.assign(document.createElement("button"), { textContent: `Save ${extension.toUpperCase()}`, onclick }));
  return line;
}

const charts = new Set([...document.querySelectorAll(".chart, .heat, .track")].map((part) => part.closest(".card")));
for (const card of charts) card.append(button(card, "svg", chartFile));
for (const table of document.querySelectorAll("table")) table.after(button(table, "csv", tableFile));
