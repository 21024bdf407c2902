// How a verdict is shown, on every page.

import { capitalised, h, percent } from "./dom.js";

const SCORED = {
  abuse: "Abuse",
  insult: "Insult",
  threat: "Threat",
  identity_hate: "Hate",
  scam: "Scam",
  toxic: "Rudeness",
  obscene: "Swearing",
  severe_toxic: "Aggression",
};
export const LABELS = { ...SCORED, deny_word: "Denied word", other: "Other" };
export const PRESETS = {
  lenient: "Only what is beyond doubt.",
  balanced: "Abuse and scams. Friendly swearing passes.",
  strict: "Swearing and mild rudeness too.",
};

/** Pairs of a label and its name: any of a model's own labels among the keys of `byLabel`, then the usual ones. */
export function scoredWith(byLabel) {
  const own = Object.keys(byLabel).filter((label) => !Object.hasOwn(SCORED, label));
  return [...own.map((label) => [label, capitalised(label)]), ...Object.entries(SCORED)];
}

export const labelTag = (label) => h("span.tag", { "data-label": label }, LABELS[label] ?? label);

export const actionBadge = (action) => h("span.badge", { "data-action": action }, capitalised(action));

/** The text with its findings marked. Their offsets count code points, which JavaScript's strings do not. */
export function marked(text, findings) {
  const points = [...text];
  const labels = new Array(points.length);
  // The narrowest finding is painted last, so a link stands out within a scam.
  for (const { start, end, label } of findings.toSorted((a, b) => b.end - b.start - (a.end - a.start))) {
    labels.fill(label, start, end);
  }
  const parts = [];
  for (let start = 0, end = 1; start < points.length; end++) {
    if (end < points.length && labels[end] === labels[start]) continue;
    const words = points.slice(start, end).join("");
    parts.push(labels[start] ? h("mark", { "data-label": labels[start] }, words) : words);
    start = end;
  }
  return parts;
}

export function excerpt(text, { start = 0, end } = {}, most = 60) {
  const points = [...text].slice(start, end);
  return points.length > most ? `${points.slice(0, most).join("")}…` : points.join("");
}

/** One line for each distinct reason. */
export function reasons(findings) {
  const distinct = new Map(findings.map((finding) => [finding.reason, finding]));
  const lines = [...distinct.values()].map(({ label, reason }) => h("li", labelTag(label), capitalised(reason)));
  return lines.length > 0 && h("ul.reasons", lines.slice(0, 8));
}

/** A bar for each label. `show(scores, flagFrom)` moves them, and marks where the policy starts to flag. */
export function scoreBars() {
  const element = h("div.bars");
  const rows = new Map();

  function add(label, name) {
    const meter = h("div.meter", { role: "meter", ariaLabel: name }, h("i"), h("b"));
    const value = h("span.value", { ariaHidden: true });
    element.append(h("div", { "data-label": label }, h("span", { ariaHidden: true }, name), meter, value));
    rows.set(label, { meter, value });
  }

  function show(scores = {}, flagFrom = {}) {
    for (const [label, name] of scoredWith(scores)) if (!rows.has(label)) add(label, name);
    for (const [label, { meter, value }] of rows) {
      const score = scores[label] ?? 0;
      meter.style.setProperty("--score", score);
      meter.style.setProperty("--from", flagFrom[label] ?? 0);
      meter.lastChild.hidden = !flagFrom[label];
      meter.ariaValueNow = Math.round(score * 100);
      value.textContent = label in scores ? percent(score) : "–";
    }
  }

  show();
  return { element, show };
}
