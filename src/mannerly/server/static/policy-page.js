import { api, communities } from "./api.js";
import {
  button,
  capitalised,
  card,
  counted,
  field,
  fill,
  h,
  icon,
  latest,
  percent,
  select,
  table,
  toast,
} from "./dom.js";
import { PRESETS, actionBadge, excerpt, labelTag, scoredWith } from "./verdicts.js";

const LISTS = {
  deny_words: ["Denied words", "They remove a message, even in disguise."],
  allow_words: ["Allowed words", "The models do not see them."],
  block_domains: ["Blocked sites", "A link to one is a scam."],
  allow_domains: ["Trusted sites", "A link to one is safe."],
};
const UNDO = "M9 14 4 9l5-5M4 9h10a5.5 5.5 0 0 1 0 11h-3";
const LEVELS = ["review", "remove"];
const DECIDED = { confirmed: "Moderators confirmed it", not_abuse: "Moderators cleared it" };

async function render(view) {
  const community = select(await communities());
  const editor = h("div");
  const load = latest(async (signal) => {
    const query = { community: community.value };
    fill(editor, policyEditor(await api("v1/policy", { query, signal }), query, load));
  });
  fill(view, community.length > 1 && h("div.filters", { onchange: load }, field("Community", community)), editor);
  await load();
}

function policyEditor({ policy, presets, default_preset }, query, reload) {
  const saved = JSON.stringify(policy);
  const [thresholds, effects] = [h("div"), h("div.stack", { role: "status" })];
  const [saving, discarding] = [button("Save policy", save, "primary"), button("Discard", reload)];
  const preset = () => policy.preset ?? default_preset;

  const preview = latest(async (signal) => {
    if (discarding.disabled) return fill(effects, h("p.quiet", "Change something to see what it would have done."));
    try {
      fill(effects, previewed(await api("v1/policy/preview", { query, body: policy, signal })));
    } catch (error) {
      if (!signal.aborted) fill(effects, h("p.problem", error.message));
    }
  }, 250);

  function changed() {
    saving.disabled = discarding.disabled = JSON.stringify(policy) === saved;
    preview();
  }

  async function save() {
    await api("v1/policy", { method: "PUT", query, body: policy });
    toast("The policy is saved, and applies from now on.");
    await reload();
  }

  function presetChoice([name, about]) {
    const onchange = () => {
      policy.preset = name === default_preset ? null : name;
      showThresholds();
      changed();
    };
    const radio = h("input", { type: "radio", name: "preset", checked: name === preset(), onchange });
    return h("label.choice", radio, h("strong", capitalised(name)), h("small", about));
  }

  function thresholdRow([label, name]) {
    const usual = presets[preset()][label] ?? { review: null, remove: null };
    const range = { type: "number", min: 0.01, max: 1, step: 0.01, placeholder: "never" };
    const inputs = LEVELS.map((level) => {
      const value = (policy.thresholds[label] ?? usual)[level] ?? "";
      return h("input", { ...range, value, ariaLabel: `${name}: ${level} from`, oninput: adopt });
    });
    const reset = button(icon(UNDO), restore, "bare");
    const band = h("div.band", { ariaHidden: true });
    Object.assign(reset, {
      title: "Use the preset's",
      ariaLabel: `Reset ${name}`,
      disabled: !policy.thresholds[label],
    });

    function draw() {
      const { review, remove } = policy.thresholds[label] ?? usual;
      band.style.setProperty("--review", percent(review ?? remove ?? 1));
      band.style.setProperty("--remove", percent(remove ?? 1));
    }

    function adopt() {
      const [review, remove] = inputs.map(({ value }) => (value === "" ? null : Number(value)));
      policy.thresholds[label] = { review, remove };
      reset.disabled = review === usual.review && remove === usual.remove;
      if (reset.disabled) delete policy.thresholds[label];
      draw();
      changed();
    }

    function restore() {
      LEVELS.forEach((level, at) => (inputs[at].value = usual[level] ?? ""));
      inputs[0].focus();
      adopt();
    }

    draw();
    return [h("div.named", labelTag(label), band), ...inputs, reset];
  }

  function showThresholds() {
    const headings = ["Label", "Review from", "Remove from", h("span.unseen", "Reset")];
    fill(thresholds, table(headings, scoredWith(presets[preset()]).map(thresholdRow)));
  }

  function listField([name, [title, about]]) {
    const oninput = ({ target }) => {
      policy[name] = target.value
        .split("\n")
        .map((line) => line.trim())
        .filter(Boolean);
      changed();
    };
    const value = policy[name].join("\n");
    return field(
      title,
      h("textarea", { rows: 4, value, spellcheck: false, placeholder: "One on each line", oninput }),
      about,
    );
  }

  showThresholds();
  changed();
  return h(
    "div.columns",
    h(
      "div.stack",
      card(
        "Preset",
        h("div.choices", { role: "radiogroup", ariaLabel: "Preset" }, Object.entries(PRESETS).map(presetChoice)),
      ),
      h("section.card.thresholds", h("h2", "Thresholds"), thresholds),
      card("Word and site lists", h("div.pairs", Object.entries(LISTS).map(listField))),
    ),
    h("div.sticky", card("Effect on recent cases", effects, h("div.row.ruled", saving, discarding))),
  );
}

function previewed({ checked, changes }) {
  const line = ({ case: { text, status }, before, after }) => {
    const move = h("div.row", actionBadge(before), "→", actionBadge(after), h("small", DECIDED[status]));
    return h("li", h("div.stack.close", h("p.said", excerpt(text, {}, 110)), move));
  };
  if (!checked) return h("p.quiet", "There are no cases to try it on yet.");
  return [
    h("p", h("b", `${changes.length} of the last ${counted(checked, "case")}`), " would have gone differently."),
    changes.length > 0 && h("ul.lines.scrolling", { tabIndex: 0, ariaLabel: "Changed cases" }, changes.map(line)),
  ];
}

export default {
  path: "policy",
  title: "Policy",
  about: "Choose what gets flagged, and see the effect before you save.",
  icon: "M4 7h9m4 0h3M4 17h3m4 0h9M13 7a2 2 0 1 0 4 0 2 2 0 0 0-4 0ZM7 17a2 2 0 1 0 4 0 2 2 0 0 0-4 0Z",
  render,
};
