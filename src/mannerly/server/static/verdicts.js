// How a verdict is shown, on every page.

import { capitalised, h, percent } from "./dom.js";

export const SCORED = {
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
  const rows = Object.entries(SCORED).map(([label, name]) => {
    const meter = h("div.meter", { role: "meter", ariaLabel: name }, h("i"), h("b"));
    return { label, meter, value: h("span.value", { ariaHidden: true }), name: h("span", { ariaHidden: true }, name) };
  });

  function show(scores = {}, flagFrom = {}) {
    for (const { label, meter, value } of rows) {
      const score = scores[label] ?? 0;
      meter.style.setProperty("--score", score);
      meter.style.setProperty("--from", flagFrom[label] ?? 0);
      meter.lastChild.hidden = !flagFrom[label];
      meter.ariaValueNow = Math.round(score * 100);
      value.textContent = label in scores ? percent(score) : "–";
    }
  }

  show();
  const lines = rows.map(({ label, name, meter, value }) => h("div", { "data-label": label }, name, meter, value));
  return { element: h("div.bars", lines), show };
}
