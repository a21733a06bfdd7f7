// Elements are built from nodes and strings only, so users' text can never become markup.

const byId = (id) => document.getElementById(id);

/** el("p.note.wide", "some text", child). Children that are null or false are left out. */
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...present(children));
  return element;
}

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  element.append(...children);
  return withAttributes(element, attributes);
}

function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

const present = (children) => children.flat().filter((child) => child != null && child !== false);

/** Replaces only the children that differ, which keeps the reader's selection and focus. */
function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  const wanted = present(children).map((child) => (child instanceof Node ? child : new Text(child)));
  wanted.forEach((child, place) => {
    const old = parent.childNodes[place];
    if (!old) parent.append(child);
    else if (!old.isEqualNode(child)) old.replaceWith(child);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
  if (focused) {
    parent.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
  }
}

/** A button whose press is heard by onChoice on an ancestor. */
function choice(selector, key, pressed, ...children) {
  return withAttributes(el(selector, ...children), { "data-key": key, "aria-pressed": pressed });
}

function onChoice(parent, act) {
  parent.addEventListener("click", (event) => {
    const key = event.target.closest("[data-key]")?.dataset.key;
    if (key !== undefined) act(key);
  });
}
