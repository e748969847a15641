// Builds and updates elements. A string only ever becomes a text node or an attribute's value, never markup.

/**
 * @typedef {Node | string | number | null | undefined | false} Piece
 * @typedef {Piece | (Piece | Piece[])[]} Content
 */

/**
 * @typedef {object} Special
 * @property {{[Type in keyof HTMLElementEventMap]?: (event: HTMLElementEventMap[Type]) => void}} [on]
 * @property {Record<string, string | number>} [css] the policy of the page allows no style attribute
 * @typedef {Special & Record<string, string | number | boolean | undefined | object>} Attributes
 */

/** @type {WeakMap<EventTarget, Record<string, unknown>>} */
const handlers = new WeakMap();

/** @param {Event} event */
function dispatch(event) {
  const handler = event.currentTarget && handlers.get(event.currentTarget)?.[event.type];
  if (typeof handler === "function") handler(event);
}

/**
 * @param {Element} element
 * @param {Record<string, unknown>} byType
 */
function listen(element, byType) {
  handlers.set(element, byType);
  for (const type of Object.keys(byType)) element.addEventListener(type, dispatch);
}

/**
 * @param {Content[]} content
 * @returns {Node[]}
 */
function nodes(content) {
  return content.flat(2).flatMap((piece) => {
    if (piece === null || piece === undefined || piece === false || piece === "") return [];
    return piece instanceof Node ? piece : document.createTextNode(String(piece));
  });
}

/**
 * @template {HTMLElement | SVGElement} Made
 * @param {Made} element
 * @param {Attributes | string} attributes
 * @param {Content[]} content
 * @returns {Made}
 */
function fill(element, attributes, content) {
  /** @type {Attributes} */
  const { on, css, ...plain } = typeof attributes === "string" ? { class: attributes || undefined } : attributes;
  for (const [name, value] of Object.entries(plain)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const [name, value] of Object.entries(css ?? {})) element.style.setProperty(name, String(value));
  if (on) listen(element, on);
  for (const node of nodes(content)) element.append(node);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | string} [attributes] a string is the class
 * @param {Content[]} content
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function html(tag, attributes = "", ...content) {
  return fill(document.createElement(tag), attributes, content);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes | string} attributes
 * @param {Content[]} content
 * @returns {SVGElement}
 */
export function svg(tag, attributes, ...content) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, content);
}

/**
 * Gives an element that content with the least change, so that focus, selection and scrolling outlast a refresh.
 * Elements are matched by their place, or by `data-key`. One with `data-kept` stays as it is.
 * @param {Element} parent
 * @param {Content[]} content
 */
export function update(parent, ...content) {
  const focused = document.activeElement;
  updateChildren(parent, nodes(content));
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
}

/**
 * @param {Node} node
 * @returns {string | null}
 */
function keyOf(node) {
  return node instanceof Element ? node.getAttribute("data-key") : null;
}

/**
 * @param {Element} parent
 * @param {Node[]} wanted
 */
function updateChildren(parent, wanted) {
  const keyed = new Map([...parent.children].map((child) => [keyOf(child), child]));
  let place = parent.firstChild;
  for (const next of wanted) {
    const key = keyOf(next);
    const old = key === null ? place : keyed.get(key);
    keyed.delete(key);
    const node = old && old.nodeName === next.nodeName && keyOf(old) === key ? updateNode(old, next) : next;
    if (node === place) place = place.nextSibling;
    else parent.insertBefore(node, place);
  }
  while (place) {
    const spare = place;
    place = place.nextSibling;
    spare.remove();
  }
}

/**
 * @param {Node} old
 * @param {Node} next of the same kind
 * @returns {Node} the old one
 */
function updateNode(old, next) {
  if (
    !(old instanceof HTMLElement || old instanceof SVGElement) ||
    !(next instanceof HTMLElement || next instanceof SVGElement)
  ) {
    if (old.nodeValue !== next.nodeValue) old.nodeValue = next.nodeValue;
    return old;
  }
  if (old.hasAttribute("data-kept") && next.hasAttribute("data-kept")) return old;
  for (const name of new Set([...old.getAttributeNames(), ...next.getAttributeNames()])) {
    const value = next.getAttribute(name);
    if (value === old.getAttribute(name) || name === "open") continue;
    if (name === "style") old.style.cssText = next.style.cssText;
    else if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  listen(old, handlers.get(next) ?? {});
  updateChildren(old, [...next.childNodes]);
  return old;
}
