// Building elements. Text always goes in as text nodes, never as markup.

export const COLOURS = ["white", "black"];

export const byId = (id) => document.getElementById(id);

/** A button that is `disabled` would lose the focus. */
export const enable = (ids, enabled) => ids.forEach((id) => byId(id).setAttribute("aria-disabled", !enabled));

export const isEnabled = (id) => byId(id).getAttribute("aria-disabled") !== "true";

/** An element that is hidden hands its focus to the list of moves. */
export function hide(element, hidden) {
  if (hidden && element.contains(document.activeElement)) byId("moves").focus({ preventScroll: true });
  element.hidden = hidden;
}

/** Makes `item` the one that keys act on in `list`, and shows all from it to `last`, below a sticky head. */
export function makeActive(list, item, { last = item, head = 0 } = {}) {
  list.setAttribute("aria-activedescendant", item?.id ?? "");
  // `scrollIntoView` would scroll the whole page on a phone.
  const [top, bottom] = item ? [item.offsetTop - head, last.offsetTop + last.offsetHeight + 4] : [0, 0];
  list.scrollTop = Math.min(top, Math.max(list.scrollTop, bottom - list.clientHeight));
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** The colour of a piece given by its FEN letter. */
export const colourOf = (letter) => (letter === letter.toUpperCase() ? "white" : "black");

export const piece = (letter) =>
  svg("svg", { class: `piece ${colourOf(letter)}`, "aria-hidden": true }, svg("use", { href: `#piece-${letter.toLowerCase()}` }));

export const capitalised = (word) => word[0].toUpperCase() + word.slice(1);
