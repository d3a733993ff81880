/**
 * Shows HTML that a stranger's code may have written. Only text, tables and drawings are kept, so
 * there is nothing to follow, send or load. They go in a frame that runs no script, and whose
 * policy stops a style from loading anything.
 */

const ELEMENTS = new Set(
  `b br code details div em h3 h4 i li ol p pre span strong style summary table tbody td th thead tr
  ul svg circle defs desc ellipse g line path pattern polygon polyline rect text title
  tspan`.split(/\s+/),
);
const ATTRIBUTES =
  /^(class|style|role|open|viewBox|width|height|transform|opacity|points|d|[cdr]?[xy][12]?|r|(aria|data|fill|font|stroke|text)(-[a-z-]+)?)$/;
const PAGE = `<!doctype html><html lang="en"><title>Result</title>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<body style="margin: 0; padding: 8px; display: flow-root; font: 15px system-ui, sans-serif;
  color: #1b1f24; background: #fff">`;
const TALLEST = 20_000;

/**
 * @param {HTMLElement} parent
 * @param {string} title
 * @returns {Promise<(html: string) => void>} what replaces the content
 */
export async function addInertFrame(parent, title) {
  const frame = Object.assign(document.createElement("iframe"), { title, srcdoc: PAGE });
  frame.setAttribute("sandbox", "allow-same-origin"); // so that this page can fill and measure it
  await new Promise((loaded) => {
    frame.onload = loaded;
    parent.append(frame);
  });
  const { body } = /** @type {Document} */ (frame.contentDocument);
  const fit = () => (frame.style.height = `${Math.min(body.offsetHeight + 1, TALLEST)}px`);
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(body);
  return (html) => {
    const template = body.ownerDocument.createElement("template");
    template.innerHTML = html;
    for (const element of template.content.querySelectorAll("*")) {
      // A form's fields can hide its own methods and properties.
      if (!ELEMENTS.has(element.localName)) Element.prototype.remove.call(element);
      else
        for (const name of element.getAttributeNames())
          if (!ATTRIBUTES.test(name)) element.removeAttribute(name);
    }
    body.replaceChildren(template.content);
    fit();
  };
}
