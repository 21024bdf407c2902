import { api } from "./api.js";
import { button, capitalised, card, field, fill, h, icon, latest, percent, select } from "./dom.js";
import { loginCard } from "./login.js";
import { PRESETS, actionBadge, excerpt, marked, reasons, scoreBars } from "./verdicts.js";

const EXAMPLES = {
  "An insult": "Nobody asked for your opinion, you w0rthless m0ron.",
  "A scam": "@everyone Free Nitro for a month, claim it at https://dlscord-gift.com/claim",
  "A threat": "I know where you live and I will hurt you.",
  "Friendly swearing": "Holy shit, that was a great match! Replay: https://youtube.com/watch?v=abc",
  "Shop talk": "Kill the parent process and the children die too.",
};
const OUTCOMES = {
  none: ["Waiting for a message", "The verdict appears as you type.", "M6 12h.01M12 12h.01M18 12h.01"],
  allow: ["Allow", "Nothing here needs a moderator.", "m5 12.5 4.5 4.5L19 7.5"],
  review: ["Review", "A moderator should take a look.", "M12 6v8m0 4h.01"],
  remove: ["Remove", "This clearly breaks the policy.", "m7 7 10 10M17 7 7 17"],
};

function render(view, pageSignal) {
  const input = h("textarea", { id: "message", spellcheck: false, placeholder: "Type or paste a message…" });
  // The marks are drawn on a copy of the text, which lies exactly under the text box.
  const underlay = h("div", { ariaHidden: true });
  const preset = select([["", "Server's policy"], ...Object.keys(PRESETS).map((name) => [name, capitalised(name)])]);
  const [outcome, details, polite] = [
    h("div.outcome", { role: "status" }),
    h("div.stack"),
    h("div", { role: "status" }),
  ];
  const rewriting = button("Make it polite", rewrite, "primary");
  const bars = scoreBars();
  // On a phone, the verdict's card is out of sight while one types.
  const glance = h("span.glance", { ariaHidden: true });
  const ask = (path, signal) => api(path, { body: { text: input.value, preset: preset.value || null }, signal });

  function show(verdict, problem) {
    const [title, about, outline] = OUTCOMES[verdict?.action ?? "none"];
    const words = h("div", h("strong", problem ? "Not checked" : title), h("p", problem ?? about));
    fill(outcome, icon(outline), words).dataset.action = verdict?.action ?? "none";
    fill(glance, verdict && actionBadge(verdict.action));
    fill(underlay, marked(`${input.value}\n`, verdict?.findings ?? []));
    fill(details, verdict && explanation(input.value, verdict));
    bars.show(verdict?.scores, verdict?.flag_from);
  }

  const check = latest(async (signal) => {
    try {
      show(input.value.trim() && !pageSignal.aborted ? await ask("v1/explain", signal) : undefined);
    } catch (error) {
      if (signal.aborted) return;
      show(undefined, error.status === 401 ? "This server needs a login." : error.message);
      if (error.status === 401) fill(details, loginCard());
    }
  }, 90);

  function changed() {
    if (!`${input.value}\n`.startsWith(underlay.textContent.slice(0, -1))) fill(underlay);
    underlay.lastChild?.remove();
    underlay.append(`${input.value}\n`.slice(underlay.textContent.length));
    fill(polite);
    rewriting.disabled = !input.value.trim();
    check();
  }

  function type(text) {
    input.value = text;
    input.focus();
    changed();
  }

  async function rewrite() {
    const text = input.value;
    fill(polite, h("p.suggestion", "Rewriting…"));
    const answer = await ask("v1/rewrite", pageSignal).finally(() => fill(polite));
    if (text === input.value) fill(polite, suggestion(text, answer.rewrite, type));
  }

  input.oninput = preset.onchange = changed;
  const examples = Object.entries(EXAMPLES).map(([name, text]) => button(name, () => type(text), "chip"));
  const composer = card(
    [h("label", { htmlFor: input.id }, "Message"), glance],
    h("div.editor", underlay, input),
    h("div.row", h("span.quiet", "Try"), examples),
    h("div.row.apart.ruled", h("div.inline", field("Judge by", preset)), rewriting),
    polite,
  );
  const key = h("p.quiet", "A tick marks the score from which the policy flags a message.");
  fill(view, h("div.columns.check", composer, card("Verdict", outcome, bars.element, key), details));
  show();
  changed();
  input.focus();
}

function suggestion(text, rewritten, use) {
  if (rewritten === null) return h("p.suggestion", "Take the abuse away, and nothing is left to say.");
  if (rewritten === text) return h("p.suggestion", "There is nothing to soften here.");
  const words = h("div", h("small", "Polite version"), h("p.said", rewritten));
  return h(
    "div.suggestion",
    words,
    button("Use it", () => use(rewritten)),
  );
}

function explanation(text, { findings, links, notes = [] }) {
  const linkLine = (link) => {
    const action = link.score >= 0.8 ? "remove" : link.score >= 0.1 ? "review" : "allow";
    const about = h("div", h("code", excerpt(text, link)), h("p.quiet", capitalised(link.reason)));
    return h("li", about, h("span.badge", { "data-action": action }, `${percent(link.score)} risk`));
  };
  const noted = notes.map((note) => h("p.quiet", capitalised(note)));
  return [
    findings.length + notes.length > 0 && card("Why", reasons(findings), noted),
    links.length > 0 && card("Links", h("ul.lines", links.slice(0, 20).map(linkLine))),
  ];
}

export default {
  path: "check",
  title: "Live check",
  about: "See how a message would be judged. Nothing you type here is stored.",
  icon: "M13 3 5 13.5h6L10 21l8-10.5h-6Z",
  open: true,
  render,
};
