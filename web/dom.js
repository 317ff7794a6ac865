// Builds and updates elements. A string only ever becomes a text node or an attribute's value, so
// nothing that a user wrote is parsed as markup.

/** @typedef {Node | string | null | false} Child Null and false are left out. */
/** @typedef {Record<string, string | number | null>} Attributes Null is left out. */

const SVG = "http://www.w3.org/2000/svg";
const SVG_TAGS = new Set(["svg", "rect", "line"]);

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 * @returns {Element}
 */
export function element(tag, attributes, ...children) {
  const made = SVG_TAGS.has(tag) ? document.createElementNS(SVG, tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null) {
      made.setAttribute(name, String(value));
    }
  }
  made.append(...toNodes(children));
  return made;
}

/**
 * @template {Element} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 * @returns {Kind}
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) {
    throw new Error(`index.html has no ${kind.name} #${id}`);
  }
  return found;
}

/**
 * Makes parent's children equal to these, changing only what differs, so that a refresh keeps the
 * focus, the selection and the scroll. An element with a data-key is matched by it, and any other
 * by its place. Listeners are not copied: use onClick.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function render(parent, children) {
  const focused = document.activeElement;
  patchChildren(parent, toNodes(children));
  // An element that moves loses the focus.
  if (focused instanceof HTMLElement && focused !== document.activeElement) {
    focused.focus({ preventScroll: true });
  }
}

/**
 * Calls act with the attribute's value on a click in any descendant that has the attribute.
 * @param {Element} parent
 * @param {string} attribute
 * @param {(value: string) => void} act
 */
export function onClick(parent, attribute, act) {
  parent.addEventListener("click", (event) => {
    const target = event.target instanceof Element && event.target.closest(`[${attribute}]`);
    if (target) {
      act(target.getAttribute(attribute) || "");
    }
  });
}

/** @param {Child[]} children */
function toNodes(children) {
  return children.flatMap((child) => {
    if (!child) {
      return [];
    }
    return [typeof child === "string" ? document.createTextNode(child) : child];
  });
}

/**
 * @param {Node} node
 * @param {number} place
 */
function identity(node, place) {
  const key = node instanceof Element ? node.getAttribute("data-key") : null;
  return key === null ? `${node.nodeName} at ${place}` : `${node.nodeName} key ${key}`;
}

/**
 * @param {Element} parent
 * @param {Node[]} wanted
 */
function patchChildren(parent, wanted) {
  const present = [...parent.childNodes];
  const unmatched = new Map(present.map((node, place) => [identity(node, place), node]));
  const result = wanted.map((node, place) => {
    const match = unmatched.get(identity(node, place));
    unmatched.delete(identity(node, place));
    return match ? patch(match, node) : node;
  });

  const kept = new Set(result);
  present.filter((node) => !kept.has(node)).forEach((node) => node.remove());
  let next = parent.firstChild;
  for (const node of result) {
    if (next && node === next) {
      next = next.nextSibling;
    } else {
      parent.insertBefore(node, next);
    }
  }
}

/**
 * @param {Node} present
 * @param {Node} wanted
 */
function patch(present, wanted) {
  if (present.isEqualNode(wanted)) {
    return present;
  }
  if (!(present instanceof Element && wanted instanceof Element)) {
    present.nodeValue = wanted.nodeValue;
    return present;
  }
  for (const name of present.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) {
      present.removeAttribute(name);
    }
  }
  for (const { name, value } of wanted.attributes) {
    present.setAttribute(name, value);
  }
  patchChildren(present, [...wanted.childNodes]);
  return present;
}
