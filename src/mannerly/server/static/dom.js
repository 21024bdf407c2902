// Builds elements. Strings always become text, never markup.

/** `h("p.note", { title: "…", onclick }, "text", child)`. The properties may be left out, and so may false children. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const { style = {}, ...properties } = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-")) element.setAttribute(name, value);
    else element[name] = value;
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** `outline` is an SVG path on a grid of 24. */
export function icon(outline) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", outline);
  return fill(svg, path);
}

export const card = (title, ...children) => h("section.card", h("h2", title), children);

export const field = (label, control, hint) => h("label.field", h("span", label), control, hint && h("small", hint));

export const button = (label, onclick, kind = "plain") => h(`button.${kind}`, { type: "button", onclick }, label);

export const empty = (title, text) => h("div.empty", h("strong", title), h("p", text));

/** `options` are pairs of a value and its label. */
export function select(options, properties = {}) {
  const choices = options.map(([value, label]) => h("option", { value }, label));
  return Object.assign(h("select", choices), properties);
}

export function table(headings, rows) {
  const head = h(
    "tr",
    headings.map((heading) => h("th", { scope: "col" }, heading)),
  );
  const body = rows.map(([first, ...rest]) =>
    h(
      "tr",
      h("th", { scope: "row" }, first),
      rest.map((c) => h("td", [c])),
    ),
  );
  return h("table", h("thead", head), h("tbody", body));
}

let toastTimer;
export function toast(message) {
  const box = fill(document.querySelector(".toast"), h("p", message));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(box), 6000);
}

/** Resolves to whether the user agreed to something that cannot be undone. */
export function confirmed(question, consequence, verb) {
  const answer = (value) => () => dialog.close(value);
  const buttons = h("div.row.end", button("Cancel", answer("")), button(verb, answer("yes"), "danger"));
  const dialog = h("dialog", { ariaLabel: question }, h("h2", question), h("p", consequence), buttons);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}

/** Wraps `work(signal)` so that it starts after a pause, and a newer call aborts an older one. */
export function latest(work, pause = 0) {
  let controller;
  return async () => {
    controller?.abort();
    const { signal } = (controller = new AbortController());
    await new Promise((resolve) => setTimeout(resolve, pause));
    if (!signal.aborted) await work(signal);
  };
}

export const number = (value) => value.toLocaleString("en");
export const percent = (share) => `${Math.round(share * 100)}%`;
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
