// Finds comments: by the site's selector, or else as blocks of text in something that repeats or is named like one.

const INLINE = new Set(
  `a abbr b bdi bdo big br cite code del em font i img ins kbd mark q s samp small span strike strong sub sup time tt u
  var wbr`.split(/\s+/),
);
const NEVER_READ = `head, script, style, noscript, svg, nav, button, label, select, textarea, [role=navigation], [role=menu],
  [role=textbox], [contenteditable]:not([contenteditable=false])`;
const COMMENT_NAME = /comment|message|repl(y|ies)|post|chat|review|thread|\bmsg|\blog\b|\bfeed\b/i;
/** These repeat in any article. */
const PROSE = /^(p|h\d|section|blockquote|pre|figure)$/;
const DEEPEST = 8;
const LONGEST_TEXT = 100_000;

const parentOf = (element) => element.parentElement ?? element.parentNode?.host;
const isNeverRead = (element) => element && (element.closest(NEVER_READ) || isNeverRead(element.getRootNode().host));

/** The comment that a text node is part of, if any. */
function commentAt(node) {
  let block = node.parentElement;
  if (!block || !node.data.trim() || isNeverRead(block) || document.designMode === "on") return null;
  const known = block.closest(SITE_SELECTOR);
  if (known) return known;
  while (block.parentElement && INLINE.has(block.localName)) block = block.parentElement;
  let around = block;
  for (let depth = 0; depth < DEEPEST && around && around !== document.body; depth++) {
    if (isNamedLikeComment(around) || repeats(around)) return block;
    around = parentOf(around);
  }
  return null;
}

function isNamedLikeComment(element) {
  const names = ["class", "id", "role", "itemprop"].map((name) => element.getAttribute(name));
  return COMMENT_NAME.test(`${element.localName} ${names.join(" ")}`);
}

/** Whether one of the two siblings on either side has the same shape: a rule or an anchor may lie between. */
function repeats(element) {
  if (PROSE.test(element.localName)) return false;
  const [before, after] = [element.previousElementSibling, element.nextElementSibling];
  const siblings = [before, after, before?.previousElementSibling, after?.nextElementSibling];
  return siblings.some((sibling) => sibling && shapeOf(sibling) === shapeOf(element));
}

/** Any two bare `div`s would look alike, so their first children must too. */
function shapeOf({ localName, classList, firstElementChild }) {
  return `${localName} ${classList[0] ?? (localName === "div" && firstElementChild?.localName)}`;
}

/** Otherwise the blocks inside a comment, such as replies, are comments of their own. */
const includesBlocks = (comment) => comment.matches(SITE_SELECTOR);

/** Empty if it has no word or emoji, like a score or a clock. */
function textOf(comment) {
  const whole = includesBlocks(comment);

  function read(node) {
    if (node.nodeType === Node.TEXT_NODE) return node.data.replace(/\s+/g, " ");
    if (node.nodeType !== Node.ELEMENT_NODE || node.matches(NEVER_READ)) return "";
    if (node.localName === "img") return /^\p{Extended_Pictographic}/u.test(node.alt) ? node.alt : "";
    if (node.localName === "br") return "\n";
    if (!INLINE.has(node.localName)) return whole ? `\n${inside(node)}\n` : "\n";
    // Styles, not spaces, often part a name from its message. Bold or italics in mid-word have no class.
    return (node.previousSibling?.className ? " " : "") + inside(node);
  }

  const inside = (element) => [...element.childNodes].map(read).join("");
  const spaced = inside(comment).replace(/\s+/g, (gap) => (gap.includes("\n") ? "\n" : " "));
  const text = spaced.trim().slice(0, LONGEST_TEXT);
  return /[\p{L}\p{Extended_Pictographic}]/u.test(text) ? text : "";
}
