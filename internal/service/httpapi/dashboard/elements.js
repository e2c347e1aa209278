// DOM helpers. Strings are inserted only as text nodes, never parsed as HTML.

/** @typedef {Node | string} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 */
export function createElement(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

/** @param {string} id */
export function getElement(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * Makes parent's children equal to children. It keeps each existing node that has
 * the same tag and data-key, and with it the focus, selection and scroll position.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function patchChildren(parent, children) {
  const existing = Map.groupBy(parent.childNodes, getNodeKey);
  const nodes = children.map((child) => {
    const source = typeof child === "string" ? new Text(child) : child;
    const target = existing.get(getNodeKey(source))?.shift();
    if (target) patchNode(target, source);
    return target ?? source;
  });
  for (const unused of [...existing.values()].flat()) unused.remove();
  nodes.forEach((node, index) => {
    if (parent.childNodes[index] !== node) parent.insertBefore(node, parent.childNodes[index] ?? null);
  });
}

/** @param {Node} node */
const getNodeKey = (node) => (node instanceof HTMLElement ? `${node.nodeName} ${node.dataset.key ?? ""}` : node.nodeName);

/**
 * @param {Node} target
 * @param {Node} source
 */
function patchNode(target, source) {
  if (!(target instanceof HTMLElement && source instanceof HTMLElement)) {
    if (target.nodeValue !== source.nodeValue) target.nodeValue = source.nodeValue;
    return;
  }
  for (const name of new Set([...target.getAttributeNames(), ...source.getAttributeNames()])) {
    const value = source.getAttribute(name);
    if (value === target.getAttribute(name)) continue;
    if (value === null) target.removeAttribute(name);
    else if (name === "style") target.style.cssText = value; // the content security policy forbids setting the attribute
    else target.setAttribute(name, value);
  }
  target.onclick = source.onclick;
  patchChildren(target, [...source.childNodes]);
}

/**
 * @param {string} id
 * @param {Child[]} children
 */
export function setContent(id, ...children) {
  patchChildren(getElement(id), children);
}

// Scripts in which a joiner between two letters is part of the spelling.
const joiningLetter = String.raw`[\p{scx=Arab}\p{scx=Syrc}\p{scx=Deva}\p{scx=Beng}\p{scx=Guru}\p{scx=Gujr}\p{scx=Orya}\p{scx=Taml}\p{scx=Telu}\p{scx=Knda}\p{scx=Mlym}\p{scx=Sinh}]`;
// The group captures what is to be escaped. The alternatives before it match visible uses of the same characters.
const invisiblePattern = new RegExp(
  String.raw`\p{RGI_Emoji}|(?<=${joiningLetter})[\u200c\u200d](?=${joiningLetter})|([\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]|^\s|\s$)`,
  "gv",
);

/**
 * Renders untrusted text in full, escaping the characters that would hide or reorder it.
 * @param {string} text
 */
export function renderName(text) {
  const escaped = text.replace(invisiblePattern, (match, /** @type {string | undefined} */ invisible) =>
    invisible === undefined ? match : `\\u{${(invisible.codePointAt(0) ?? 0).toString(16)}}`,
  );
  return createElement("bdi", "name", escaped);
}

/**
 * @param {string} tone
 * @param {string} text
 */
export const renderBadge = (tone, text = tone) => createElement("span", `badge ${tone}`, text);

/** @param {Child[]} children */
export const renderNote = (...children) => createElement("p", "muted", ...children);

/** @param {Child[]} children */
export const renderWarning = (...children) => createElement("p", "message advise", ...children);

/**
 * @param {string} className
 * @param {Child} label
 * @param {() => void} onclick
 */
export const renderButton = (className, label, onclick) => Object.assign(createElement("button", className, label), { onclick });

/**
 * @param {string[]} headings
 * @param {{ key: string, cells: Child[] }[]} rows key identifies a row across updates
 */
export function renderTable(headings, rows) {
  const head = createElement("tr", "", ...headings.map((heading) => createElement("th", "", heading)));
  const body = rows.map(({ key, cells }) => {
    const row = createElement("tr", "", ...cells.map((cell) => createElement("td", "", cell)));
    row.dataset.key = key;
    return row;
  });
  return createElement("table", "", createElement("thead", "", head), createElement("tbody", "", ...body));
}

/**
 * @param {number} count
 * @param {string} noun
 */
export const formatCount = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

/** @param {unknown} error */
export const formatError = (error) => (error instanceof Error ? error.message : String(error));

/** @param {string} at */
export function formatTime(at) {
  return new Date(at).toLocaleString(undefined, { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
}

/**
 * Draws one column for each step, stacked from its parts.
 * @param {{ at: string, parts: { tone: string, count: number }[] }[]} steps
 */
export function renderChart(steps) {
  const maxTotal = Math.max(1, ...steps.map(({ parts }) => parts.reduce((sum, { count }) => sum + count, 0)));
  const columns = steps.map(({ at, parts }) => {
    const present = parts.filter(({ count }) => count > 0);
    const column = createElement("div", "column");
    column.title = [formatTime(at), ...present.map(({ tone, count }) => `${tone}: ${count.toLocaleString()}`)].join("\n");
    for (const { tone, count } of present) {
      column.appendChild(createElement("div", tone)).style.height = `${String((100 * count) / maxTotal)}%`;
    }
    return column;
  });
  const scale = [maxTotal, 0].map((n) => createElement("span", "", n.toLocaleString(undefined, { notation: "compact" })));
  const times = [steps[0], steps[steps.length >> 1], steps.at(-1)].map((step) => createElement("span", "", step ? formatTime(step.at) : ""));
  return createElement("div", "chart", createElement("div", "scale", ...scale), createElement("div", "columns", ...columns), createElement("div", "times", ...times));
}
