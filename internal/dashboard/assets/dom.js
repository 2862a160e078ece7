// Builds elements, and brings the page in line with them. A string only ever becomes a text node.

/** @typedef {Node | string | number | false | null | undefined | Children} Child */
/** @typedef {{[index: number]: Child, length: number}} Children An array. JSDoc cannot nest one in itself. */
/** @typedef {string | number | boolean | undefined | ((event: Event) => void)} Property */

/** Inputs whose text is ahead of the address, and must not be set back. @type {WeakSet<Element>} */
export const typing = new WeakSet();

const handlers = /** @type {const} */ (['onclick', 'oninput', 'onchange', 'onsubmit']);

/**
 * Makes an element. A property is a handler, a CSS variable or else an attribute.
 * Siblings that come and go need a data-key, so that each keeps its element.
 * @param {string} name As in "td.number.muted".
 * @param {Record<string, Property>} [properties]
 * @param {Child[]} children
 */
export function h(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split('.');
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  for (const [key, value] of Object.entries(properties)) {
    if (value === undefined || value === false) continue;
    if (typeof value === 'function') Object.assign(element, {[key]: value});
    else if (key.startsWith('--')) element.style.setProperty(key, String(value));
    else element.setAttribute(key, value === true ? '' : String(value));
  }
  element.append(...nodes(children));
  return element;
}

/** @param {Child} child @returns {Node[]} */
function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (child instanceof Node) return [child];
  return child || child === 0 ? [document.createTextNode(String(child))] : [];
}

/**
 * Gives parent that content. What has not changed is not touched, so focus, selection and scrolling stay.
 * @param {Element} parent @param {Child} content
 */
export function render(parent, content) {
  const focused = document.activeElement;
  const scrolledUp = [...parent.querySelectorAll('[data-follow]')].filter(e => e.scrollHeight - e.scrollTop - e.clientHeight > 4);
  patchChildren(parent, nodes(content));
  // Moving an element takes its focus away.
  if (focused instanceof HTMLElement && focused.isConnected && focused !== document.activeElement) focused.focus({preventScroll: true});
  for (const log of parent.querySelectorAll('[data-follow]')) {
    if (!scrolledUp.includes(log)) log.scrollTop = log.scrollHeight;
  }
}

/** @param {Node} node */
const identity = node => node instanceof HTMLElement ? `${node.tagName} ${node.className} ${node.dataset.key}` : '';

/** @param {Element} parent @param {Node[]} wanted */
function patchChildren(parent, wanted) {
  const spare = Map.groupBy(parent.childNodes, identity);
  const next = wanted.map(node => {
    const existing = spare.get(identity(node))?.shift();
    if (existing) patch(existing, node);
    return existing ?? node;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  next.forEach((node, i) => {
    if (parent.childNodes[i] !== node) parent.insertBefore(node, parent.childNodes[i] ?? null);
  });
}

/** @param {Node} node @param {Node} model */
function patch(node, model) {
  if (node instanceof Text && model instanceof Text) {
    if (!model.data.startsWith(node.data)) node.data = model.data;
    else if (model.length > node.length) node.appendData(model.data.slice(node.length));
  }
  if (!(node instanceof HTMLElement && model instanceof HTMLElement)) return;
  for (const name of node.getAttributeNames()) {
    if (!model.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const {name, value} of model.attributes) {
    if (node.getAttribute(name) === value) continue;
    // The content security policy allows styles only through the object model.
    if (name === 'style') node.style.cssText = value;
    else node.setAttribute(name, value);
  }
  for (const handler of handlers) Object.assign(node, {[handler]: model[handler]});
  const value = model instanceof HTMLInputElement || model instanceof HTMLSelectElement ? model.value : undefined;
  patchChildren(node, [...model.childNodes]);
  if (node instanceof HTMLSelectElement || node instanceof HTMLInputElement && !typing.has(node)) {
    if (node.value !== value) node.value = value ?? '';
  }
}
