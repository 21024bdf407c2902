import { api, communities } from "./api.js";
import { capitalised, card, counted, empty, field, fill, h, latest, number, percent, select, table } from "./dom.js";
import { LABELS, labelTag } from "./verdicts.js";

const shortDate = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });
const dayName = (day) => shortDate.format(new Date(day));
const sum = (values) => values.reduce((total, value) => total + value, 0);
const overturnedShare = ({ upheld, overturned }) => overturned / (upheld + overturned);
const shareText = (share) => (Number.isNaN(share) ? "–" : percent(share));

async function render(view) {
  const days = select(
    [7, 30, 90].map((count) => [count, `Last ${count} days`]),
    { value: 30 },
  );
  const community = select([["", "All"], ...(await communities())]);
  const report = h("div.stack");
  const load = latest(async (signal) => {
    const counts = await api("v1/overview", { query: { days: days.value, community: community.value }, signal });
    fill(report, tiles(counts), unmoderated(counts.skipped), charts(counts));
  });
  fill(view, h("div.filters", { onchange: load }, field("Period", days), field("Community", community)), report);
  await load();
}

function tiles({ labels, skipped }) {
  const [cases, open, upheld, overturned, missed] = ["cases", "open", "upheld", "overturned", "missed"].map((name) =>
    sum(Object.values(labels).map((tally) => tally[name])),
  );
  const tile = (name, value, note) => h("div.card.tile", h("span", name), h("strong", value), h("small", note));
  const decided = `${number(overturned)} of ${counted(upheld + overturned, "decided flag")}`;
  return h(
    "div.tiles",
    tile("Cases", number(cases), `${number(missed)} missed, then reported`),
    tile("Waiting", number(open), h("a", { href: "#/review" }, "Open the queue")),
    tile("Overturned", shareText(overturnedShare({ upheld, overturned })), decided),
    tile("Unmoderated", number(sum(Object.values(skipped))), "Perspective requests"),
  );
}

function unmoderated(skipped) {
  const causes = Object.entries(skipped).toSorted((a, b) => b[1] - a[1]);
  const listed = causes.slice(0, 8).map(([cause, count]) => h("li", `${capitalised(cause)} `, h("b", number(count))));
  const why = "Mannerly refused them, and Perspective's clients then publish the comment without a word.";
  return (
    causes.length > 0 &&
    h("section.notice", h("h2", "Some comments went unmoderated"), h("p", why), h("ul.row", listed))
  );
}

function charts({ days, labels }) {
  const names = Object.keys(labels).toSorted((a, b) => labels[b].cases - labels[a].cases);
  if (!names.length) return empty("No cases in this period", "The charts fill in as cases arrive.");
  const rows = names.map((name) => {
    const { cases, open, upheld, overturned } = labels[name];
    const share = overturnedShare(labels[name]);
    const bar = h("div.meter", { style: { "--score": share || 0 } }, h("i"));
    const rate = h("div.rate", { "data-label": name }, bar, h("span.value", shareText(share)));
    return [labelTag(name), ...[cases, open, upheld, overturned].map(number), rate];
  });
  return [
    card("Cases by day", h("div.row.legend", names.map(labelTag)), dayChart(days, names)),
    card(
      "By label",
      h(
        "div.wide",
        { tabIndex: 0 },
        table(["Label", "Cases", "Open", "Upheld", "Overturned", "Share overturned"], rows),
      ),
    ),
  ];
}

function dayChart(days, names) {
  const entries = Object.entries(days);
  const highest = Math.max(...entries.map(([, counts]) => sum(Object.values(counts))));
  const unit = 10 ** Math.floor(Math.log10(Math.max(highest / 4, 1)));
  const step = Math.ceil(highest / 4 / unit) * unit;
  const columns = entries.map(([day, counts]) => {
    const present = names.filter((name) => counts[name]);
    const listed = present.map((name) => `${LABELS[name] ?? name} ${counts[name]}`).join(", ");
    const title = `${dayName(day)}: ${listed || "no cases"}`;
    const parts = present.map((name) =>
      h("i", { "data-label": name, style: { height: `${(25 * counts[name]) / step}%` } }),
    );
    return h("div", { role: "img", ariaLabel: title, title }, parts);
  });
  const ticks = [0, 1 / 3, 2 / 3, 1].map((at) => h("span", dayName(entries[Math.round(at * (entries.length - 1))][0])));
  return h(
    "div.chart",
    h(
      "div.scale",
      { ariaHidden: true },
      [4, 3, 2, 1, 0].map((line) => h("span", number(line * step))),
    ),
    h("div.plot", columns),
    h("div.dates", { ariaHidden: true }, ticks),
  );
}

export default {
  path: "overview",
  title: "Overview",
  about: "What was flagged, and how often moderators disagreed.",
  icon: "M4 20h16M7 16v-5m5 5V5m5 11V9",
  render,
};
