import { api, communities, communityName } from "./api.js";
import { button, card, confirmed, empty, field, fill, h, latest, percent, select, toast } from "./dom.js";
import { LABELS, actionBadge, marked, reasons, scoreBars } from "./verdicts.js";

const STATUSES = { open: "Open", confirmed: "Confirmed", not_abuse: "Not abuse", erased: "Erased" };
const SOURCES = { api: "API", perspective: "Perspective", discord: "Discord" };
const ACTIONS = { remove: "Remove", review: "Review", allow: "Allow, but reported" };
const DECISIONS = {
  confirm: { key: "c", label: "Confirm", done: "confirmed", kind: "plain" },
  not_abuse: { key: "n", label: "Not abuse", done: "marked as not abuse", kind: "plain" },
  erase: { key: "e", label: "Erase", done: "erased", kind: "bare" },
};
const SHORTCUTS = { J: "Next case", K: "Previous case", C: "Confirm", N: "Not abuse", E: "Erase the text" };
const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

async function render(view, pageSignal) {
  const choices = {
    status: ["Status", Object.entries(STATUSES)],
    label: ["Label", Object.entries(LABELS)],
    action: ["Verdict", Object.entries(ACTIONS)],
    source: ["Source", Object.entries(SOURCES)],
    community: ["Community", await communities()],
  };
  const filters = Object.entries(choices).map(([name, [, options]]) => select([["", "All"], ...options], { name }));
  const [list, older, bars] = [h("div.stack"), button("Show older cases", () => load(pageSignal, before)), scoreBars()];
  let before, current;

  async function load(signal, from) {
    older.hidden = true;
    const query = Object.fromEntries(filters.map(({ name, value }) => [name, value]));
    const page = await api("v1/cases", { query: { ...query, before: from }, signal });
    if (!from) fill(list);
    list.append(...page.cases.map(article));
    older.hidden = !(before = page.before);
    if (!current?.isConnected) choose(list.firstChild);
    if (!current) fill(list, empty("No cases here", "They come from the bot, and from API calls that ask for one."));
  }

  function choose(element) {
    current?.removeAttribute("aria-current");
    (current = element)?.setAttribute("aria-current", "true");
    bars.show(current?.item.verdict.scores);
  }

  function article(item) {
    const element = caseArticle(item, (decision) => decide(element, decision));
    element.addEventListener("focusin", () => choose(element));
    return element;
  }

  async function decide(element, decision) {
    const { id } = element.item;
    const warning = "Its text and its author are erased for good.";
    if (element.ariaBusy || (decision === "erase" && !(await confirmed(`Erase case ${id}?`, warning, "Erase")))) return;
    // Move on at once, so that the next key press is for the next case.
    element.ariaBusy = "true";
    element.nextSibling?.focus();
    const deciding = api(`v1/cases/${id}/decision`, { body: { decision } });
    const item = await deciding.finally(() => (element.ariaBusy = null));
    toast(`Case ${id} ${DECISIONS[decision].done}.`);
    const kept = ["", item.status].includes(filters[0].value) && article(item);
    const heir = current === element && (kept || element.previousSibling || element.nextSibling);
    element.replaceWith(...(kept ? [kept] : []));
    if (heir) heir.focus();
    if (!list.firstChild) await load(pageSignal);
  }

  function onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, select, dialog")) return;
    const key = event.key.toLowerCase();
    const decision = Object.keys(DECISIONS).find((name) => DECISIONS[name].key === key);
    if (key === "j") current?.nextSibling?.focus();
    else if (key === "k") current?.previousSibling?.focus();
    else if (decision && !event.repeat && current?.item.text != null) decide(current, decision);
  }

  addEventListener("keydown", onKey, { signal: pageSignal });
  filters[0].value = "open";
  const keys = Object.entries(SHORTCUTS).map(([key, meaning]) => h("li", meaning, h("kbd", key)));
  const reload = latest(load);
  fill(
    view,
    h(
      "div.filters",
      { onchange: reload },
      filters.map((filter) => field(choices[filter.name][0], filter)),
    ),
    h(
      "div.columns",
      h("div.stack", list, older),
      h("div.stack.beside", card("Scores", bars.element), card("Shortcuts", h("ul.lines.tight", keys))),
    ),
  );
  await reload();
}

function caseArticle(item, decide) {
  const { id, text, verdict, details, status } = item;
  const origin = item.source === "discord" ? communityName(item.community) : (SOURCES[item.source] ?? item.source);
  const facts = [item.author_name && h("b", item.author_name), origin, when.format(new Date(item.created_at))];
  const suggested = Object.entries(details.suggested ?? {}).map(([name, score]) => `${name} ${percent(score)}`);
  const buttons = Object.entries(DECISIONS).map(([name, { label, kind }]) => button(label, () => decide(name), kind));
  const outcome = status !== "open" && `${STATUSES[status]}${item.decided_by ? ` by ${item.decided_by}` : ""}`;
  return h(
    "article.card.case",
    { item, tabIndex: 0, ariaLabel: `Case ${id}` },
    h(
      "div.row.apart",
      h(
        "div.facts",
        h("span", `#${id}`),
        facts.map((fact) => fact && h("span", fact)),
      ),
      actionBadge(verdict.action),
    ),
    text === null ? h("p.quiet", "The text was erased.") : h("p.said", { dir: "auto" }, marked(text, verdict.findings)),
    reasons(verdict.findings),
    suggested.length > 0 && h("p.quiet", `The site suggests ${suggested.join(", ")}.`),
    details.reference && h("p.quiet", "Reference: ", h("code", details.reference)),
    h("div.row", text !== null && buttons, outcome && h("span.quiet.last", outcome)),
  );
}

export default {
  path: "review",
  title: "Review queue",
  about: "Decide the cases from the API and the bot. Each decision also applies to later messages like it.",
  icon: "M3 13h5l1.5 3h5l1.5-3h5M3 13l2.5-7a1.5 1.5 0 0 1 1.5-1h10a1.5 1.5 0 0 1 1.5 1L21 13v5a1.5 1.5 0 0 1-1.5 1.5h-15A1.5 1.5 0 0 1 3 18Z",
  render,
};
