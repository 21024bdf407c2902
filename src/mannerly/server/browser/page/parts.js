// What is shown in a page. Strings always become text. Styles are set through the CSSOM, which no page's CSP forbids.

const ACCENT = "light-dark(#0f766e, #4fd1bd)";
const QUIET = "light-dark(#596562, #9aa6a6)";
const SURFACE = `box-sizing: border-box; border: 1px solid light-dark(#d5dad8, #3f484f); text-align: start;
  background: light-dark(#fff, #171b1e); color: light-dark(#16201e, #e9edec); white-space: normal;
  font: 14px/1.45 Inter, system-ui, sans-serif; letter-spacing: normal; overflow-wrap: anywhere;`;
const BUTTON = `flex: none; border: 0; border-radius: 7px; font: inherit; font-weight: 600; cursor: pointer;
  pointer-events: auto;`;
const LOOKS = {
  card: `${SURFACE} border-radius: 12px; box-shadow: 0 6px 24px #0003; padding: 12px 14px;`,
  pill: `${SURFACE} display: inline-flex; align-items: center; gap: 7px; max-width: 100%; padding: 1px 10px;
    border-radius: 12px; font-size: 12.5px; line-height: 18px;`,
  dot: `flex: none; width: 8px; height: 8px; border-radius: 50%; background: ${ACCENT};`,
  row: "display: flex; align-items: center; gap: 8px;",
  strong: "font-weight: 600;",
  quiet: `color: ${QUIET};`,
  quote: `margin: 9px 0; padding: 8px 11px; border-radius: 8px; background: light-dark(#e9f4f2, #1d2e2d);
    white-space: pre-wrap;`,
  primary: `${BUTTON} padding: 6px 12px; background: ${ACCENT}; color: light-dark(#fff, #06201d);`,
  plain: `${BUTTON} padding: 6px 10px; background: none; color: ${QUIET};`,
  link: `${BUTTON} padding: 0; background: none; color: ${ACCENT};`,
};

function part(tag, style, ...children) {
  const element = document.createElement(tag);
  element.style.cssText = style;
  element.append(...children.filter(Boolean));
  return element;
}

function action(label, look, act) {
  const button = Object.assign(part("button", LOOKS[look], label), { type: "button" });
  button.addEventListener("click", act);
  return button;
}

/** An element that the page's styles and handlers do not reach into. It is dark where `near` has light text. */
function island(tag, near, style, ...children) {
  const [red, green, blue] = getComputedStyle(near).color.match(/[\d.]+/g) ?? [];
  const scheme = Number(red) + Number(green) + Number(blue) > 450 ? "dark" : "light";
  const host = part(tag, `${style} color-scheme: ${scheme};`.replaceAll(";", " !important;"));
  host.attachShadow({ mode: "open" }).append(...children.filter(Boolean));
  for (const type of ["click", "keydown"]) host.addEventListener(type, (event) => event.stopPropagation());
  return host;
}
