// Gives each chart a button that saves it as SVG, and each table one that saves it as CSV.
//
// A `.caption` belongs to every chart inside its parent, and is saved with each. A table's CSV has a line for each row
// with a `data-csv`: a JSON list of [column, value], to which the elements inside the row may add their own.

const SVG = "http://www.w3.org/2000/svg";
// What the page's style sheets give to the parts of a drawing, and a file must carry itself.
const PAINT = ["fill", "stroke", "stroke-width", "stroke-linejoin"];
const TYPE = ["font-family", "font-size", "font-style", "font-weight"];
const ALIGNMENT = ["text-anchor", "dominant-baseline"];
const DECIMALS = 3;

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

// What the page says around a chart, and its file must say itself.
function captionsOf(card) {
  const all = document.createElement("div");
  all.className = "captions";
  for (const caption of document.querySelectorAll(".caption")) {
    if (!caption.parentElement.contains(card)) continue;
    const line = all.appendChild(document.createElement("p"));
    line.className = caption.matches("p") ? caption.className : "title";
    line.append(...caption.cloneNode(true).childNodes);
  }
  return all;
}

// The browser lays the captions out inside the card, and they are gone before it paints.
function chartFile(card) {
  const captions = captionsOf(card);
  card.prepend(captions);
  const svg = drawn(card);
  captions.remove();
  return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
}

// The card as it is shown: a sweep's charts are boxes of HTML, and a report's have their titles there.
function drawn(card) {
  const origin = card.getBoundingClientRect();
  const place = ({ x, y, width, height }) => ({ x: x - origin.x, y: y - origin.y, width, height });
  const svg = document.createElementNS(SVG, "svg");
  add(svg, "title", {}, titleOf(card));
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

  const width = Math.ceil(origin.width);
  const height = Math.ceil(card.querySelector(".save").getBoundingClientRect().top - origin.y + 8);
  background.setAttribute("height", height);
  for (const pair of Object.entries({ width, height, viewBox: `0 0 ${width} ${height}` })) svg.setAttribute(...pair);
  return svg;
}

// A spreadsheet would run text that begins like a formula.
function quoted(text) {
  return `"${text.replace(/^[=+\-@]/, "'$&").replaceAll('"', '""')}"`;
}

function field(value) {
  if (value === null || value === undefined || value === "") return "";
  if (typeof value === "number") return String(+value.toFixed(DECIMALS));
  if (typeof value === "boolean") return String(value);
  // The values that a sweep varies are text, and mostly numbers.
  return /^-\d+(\.\d+)?$/.test(value) ? value : quoted(value);
}

function tableFile(table) {
  const records = [...table.querySelectorAll(":is(tr, [role=row])[data-csv]")].map((row) => {
    const parts = [row, ...row.querySelectorAll("[data-csv]")];
    return new Map(parts.flatMap((part) => JSON.parse(part.dataset.csv)));
  });
  const columns = [...new Set(records.flatMap((record) => [...record.keys()]))];
  const rows = records.map((record) => columns.map((column) => field(record.get(column))));
  const text = [columns.map(quoted), ...rows].map((row) => `${row.join(",")}\r\n`);
  // Excel takes a file for UTF-8 only by its byte order mark.
  return new Blob(["\ufeff", ...text], { type: "text/csv" });
}

// Its run or else the page's title, and the nearest heading that is not after the element's first line.
function titleOf(element) {
  const isBefore = (heading) => heading.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING;
  const heading = element.querySelector("h3, .head b") ?? [...document.querySelectorAll("h2, h3")].findLast(isBefore);
  const subject = element.closest("details")?.querySelector("summary") ?? document.querySelector("h1");
  return heading ? `${subject.textContent}: ${heading.textContent}` : subject.textContent;
}

function fileName(element, extension) {
  const words = titleOf(element).match(/[\p{L}\p{N}]+/gu) ?? ["tercet"];
  return `${words.join("-").toLowerCase().slice(0, 100)}.${extension}`;
}

// The buttons of a card that is both a table and a chart share a line.
function addButton(element, extension, file) {
  const onclick = () => {
    const href = URL.createObjectURL(file(element));
    Object.assign(document.createElement("a"), { href, download: fileName(element, extension) }).click();
  };
  const isCard = element.matches(".card");
  let line = isCard && element.querySelector(".save");
  if (!line) {
    line = Object.assign(document.createElement("p"), { className: "save" });
    element.insertAdjacentElement(isCard ? "beforeend" : "afterend", line);
  }
  line.append(Object.assign(document.createElement("button"), { textContent: `Save ${extension.toUpperCase()}`, onclick }));
}

for (const table of document.querySelectorAll("table, [role=table]")) addButton(table, "csv", tableFile);
const charts = new Set([...document.querySelectorAll(".chart, .heat, .track")].map((part) => part.closest(".card")));
for (const card of charts) addButton(card, "svg", chartFile);
