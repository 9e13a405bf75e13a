// Access to the page. Text from the data is only ever added as text nodes.

/**
 * @template {Element} Type
 * @param {string} id
 * @param {new () => Type} type
 * @returns {Type}
 */
export function getElement(id, type) {
  const element = document.getElementById(id);
  if (element instanceof type) return element;
  throw new TypeError(`expected a ${type.name} with id "${id}"`);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Iterable<Node | string>} children
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 */
export function createElement(tag, children = [], properties = {}) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children) element.append(child);
  return element;
}

/**
 * @param {string} id
 * @param {() => void} listener
 */
export function addClickListener(id, listener) {
  getElement(id, HTMLButtonElement).addEventListener("click", listener);
}

/**
 * Sets the text unless it is unchanged, which would repeat its announcement and clear a text selection.
 * @param {Element} element
 * @param {string} text
 */
export function updateText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Sets the value unless it is unchanged, which would move the caret.
 * @param {HTMLInputElement | HTMLSelectElement} control
 * @param {string} value
 */
export function updateValue(control, value) {
  if (control.value !== value) control.value = value;
}

/**
 * @param {Blob} blob
 * @param {string} fileName
 */
export function downloadBlob(blob, fileName) {
  const href = URL.createObjectURL(blob);
  createElement("a", [], { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
