// Shows something in a comment's place. The page's own nodes stay where its scripts expect them; page.css hides them.

const COVER = "mannerly-cover";
const COVERED = "[data-mannerly-covered]";
const STYLES = "mannerly-styles";
const STAND_IN_NAME = "Hidden comment";
/** Narrow letters, so that it takes no more lines than the text. */
const FILLER = "literatisestinlitorefelisetarsfortis";

const coverOf = (comment) => comment.querySelector(`:scope > ${COVER}`);

/** `reveal` may be missing. What is blurred is filler, so that nothing can be made out, selected or read aloud. */
function blur(comment, text, reason, reveal) {
  const filler = text.slice(0, 10_000).replace(/\S/g, (_, index) => FILLER[index % FILLER.length]);
  const smudge = part("span", "grid-area: 1 / 1; filter: blur(5px); opacity: 0.55; user-select: none;", filler);
  Object.assign(smudge, { inert: true, ariaHidden: "true" });
  const label = pill("Hidden", reason, reveal && action("Show", "link", null));
  label.title = reason;
  label.style.cssText += "grid-area: 1 / 1; place-self: start; z-index: 0;";
  const both = part(
    "span",
    `display: grid; grid-template-columns: minmax(0, 1fr); ${reveal ? "cursor: pointer;" : ""}`,
    smudge,
    label,
  );
  if (reveal) both.addEventListener("click", reveal);
  cover(comment, "blurred", both);
}

function showPolite(comment, polite, reveal) {
  const label = pill("Rewritten", null, reveal && action("Show original", "link", reveal));
  cover(comment, "replaced", part("span", "margin-inline-end: 8px;", polite), label);
}

function pill(title, reason, button) {
  const oneLine = "overflow: hidden; text-overflow: ellipsis; white-space: nowrap;";
  const words = part(
    "span",
    oneLine,
    part("span", LOOKS.strong, title),
    reason && part("span", LOOKS.quiet, `: ${reason}`),
  );
  return part("span", LOOKS.pill, part("span", LOOKS.dot), words, button);
}

/** A blurred comment keeps its size and the cover lies over it, so the page does not move. */
function cover(comment, how, ...children) {
  uncover(comment);
  const style = `display: block; visibility: visible; font-size-adjust: none; white-space: pre-line;
    line-height: ${getComputedStyle(comment).lineHeight}; height: ${how === "blurred" ? 0 : "auto"};`;
  const host = island(COVER, comment, style, ...children);
  // The comment may lie in a link.
  host.addEventListener("click", (event) => event.preventDefault());
  const isText = (node) => (node.nodeType === Node.TEXT_NODE ? node.data.trim() : INLINE.has(node.localName));
  const whole = includesBlocks(comment);
  comment.insertBefore(host, [...comment.childNodes].find((node) => whole || isText(node)) ?? null);
  comment.dataset.mannerlyCovered = `${how} ${whole ? "whole" : "text"}`;
  // Screen readers speak even hidden text if an `aria-labelledby` points at it, and a tooltip may repeat it.
  comment.ariaLabel ??= STAND_IN_NAME;
  host.title = "";
}

function uncover(comment) {
  coverOf(comment)?.remove();
  delete comment.dataset.mannerlyCovered;
  if (comment.ariaLabel === STAND_IN_NAME) comment.ariaLabel = null;
}

/** The browser does not apply page.css inside a shadow root, so one that needs it gets a copy. */
function addStyles(element, css) {
  const root = element.getRootNode();
  if (root instanceof ShadowRoot && !root.getElementById(STYLES)) {
    root.append(Object.assign(document.createElement("style"), { id: STYLES, textContent: css }));
  }
}

/** Takes every cover and mark away. */
function restore(root) {
  root.querySelectorAll(COVERED).forEach(uncover);
  for (const link of root.querySelectorAll("[data-mannerly-scam]")) delete link.dataset.mannerlyScam;
  for (const { shadowRoot } of root.querySelectorAll("*")) if (shadowRoot) restore(shadowRoot);
}
