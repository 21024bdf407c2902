import { send } from "./api.js";
import { button, capitalised, card, counted, field, fill, h, icon, number, select } from "./dom.js";
import { actionBadge } from "./verdicts.js";

const ICON = "M12 15V4m-4 4 4-4 4 4M4 14v4a2 2 0 0 0 2 2h12a2 2 0 0 0 2-2v-4";
const OUTPUTS = { csv: "CSV", xlsx: "Excel", jsonl: "JSON Lines", parquet: "Parquet", tsv: "TSV" };
const ENCODINGS = { "utf-8-sig": "UTF-8", "utf-16": "UTF-16", cp1252: "cp1252 (Windows)" };

function render(view, pageSignal) {
  const options = {
    output: select(Object.entries(OUTPUTS)),
    rewrite: select([
      ["", "No"],
      ["true", "Add polite versions (slower)"],
    ]),
    column: h("input", { placeholder: "Found by its name" }),
    sheet: h("input", { placeholder: "The one with text" }),
    encoding: select(Object.entries(ENCODINGS)),
  };
  const status = h("div", { role: "status" });
  let running, download;

  async function start(file) {
    if (!file) return;
    running?.abort();
    const controller = (running = new AbortController());
    const [bar, rows] = [
      h("progress", { ariaLabel: "Scan progress" }),
      h("span.quiet", { ariaHidden: true }, "Reading…"),
    ];
    const show = (...parts) => controller === running && fill(status, card(file.name, parts));
    show(
      bar,
      h(
        "div.row.apart",
        rows,
        button("Stop", () => controller.abort()),
      ),
    );
    const [, stem, format = "txt"] = file.name.match(/^(.+?)(?:\.([^.]+))?$/);
    const query = { format, ...Object.fromEntries(Object.entries(options).map(([name, { value }]) => [name, value])) };
    try {
      const signal = AbortSignal.any([controller.signal, pageSignal]);
      const response = await send("v1/scan", { method: "POST", body: file, query, signal });
      const { summary, blob } = await follow(response, ({ rows: value, total }) => {
        Object.assign(bar, { max: total || 1, value });
        rows.textContent = `${number(value)} of ${counted(total, "row")}`;
      });
      URL.revokeObjectURL(download);
      download = URL.createObjectURL(blob);
      show(
        results(summary),
        h(
          "div.row",
          h("a.primary", { href: download, download: `${stem}-judged.${query.output}` }, "Download the scan"),
        ),
      );
    } catch (error) {
      const message = error.name === "AbortError" ? "The scan was stopped." : error.message;
      show(
        h("p.problem", message),
        h(
          "div.row",
          button("Try again", () => start(file)),
        ),
      );
    }
  }

  const picker = h("input.unseen", { type: "file" });
  picker.onchange = () => start(picker.files[0]).finally(() => (picker.value = ""));
  const formats = h("small", "CSV, TSV, Excel, JSON Lines, Parquet or plain lines, up to 500 MB");
  const zone = h("label.drop", picker, icon(ICON), h("strong", "Drop a file here, or choose one"), formats);
  // The whole page takes the drop, or a near miss would open the file in place of the console.
  for (const type of ["dragover", "dragleave", "drop"]) {
    const listener = (event) => {
      event.preventDefault();
      zone.classList.toggle("over", type === "dragover");
      if (type === "drop") start(event.dataTransfer.files[0]);
    };
    addEventListener(type, listener, { signal: pageSignal });
  }
  pageSignal.addEventListener("abort", () => URL.revokeObjectURL(download));
  const fields = Object.entries(options).map(([name, control]) => field(capitalised(name), control));
  fill(view, h("div.columns", h("div.stack", zone, status), card("Options", fields)));
}

/** Reads lines of progress, and then the judged file that follows them. */
async function follow(response, onProgress) {
  const reader = response.body.getReader();
  const parts = [];
  let [pending, last] = [new Uint8Array(), {}];
  for (let chunk; (chunk = (await reader.read()).value);) {
    pending = new Uint8Array(await new Blob([pending, chunk]).arrayBuffer());
    for (let end; !last.summary && (end = pending.indexOf(10)) >= 0; pending = pending.subarray(end + 1)) {
      last = JSON.parse(new TextDecoder().decode(pending.subarray(0, end)));
      if (last.error) throw new Error(last.error.message);
      if (!last.summary) onProgress(last);
    }
    if (last.summary) {
      parts.push(pending);
      pending = new Uint8Array();
    }
  }
  const blob = new Blob(parts, { type: "application/octet-stream" });
  if (blob.size !== last.bytes) throw new Error("The connection broke before the scan ended.");
  return { summary: last.summary, blob };
}

function results({ column, outcomes, first_error, seconds }) {
  const total = Object.values(outcomes).reduce((sum, count) => sum + count, 0);
  const actions = ["allow", "review", "remove", "error"].filter((action) => outcomes[action] || action !== "error");
  const share = (action) => h("i", { "data-action": action, style: { "flex-grow": outcomes[action] } });
  return [
    h("p", `Scanned ${counted(total, "row")} of `, h("code", column), ` in ${seconds.toFixed(1)} s.`),
    h("div.shares", actions.filter((action) => outcomes[action]).map(share)),
    h(
      "ul.lines",
      actions.map((action) => h("li", actionBadge(action), h("b", number(outcomes[action] ?? 0)))),
    ),
    first_error && h("p.problem", `The first error is in ${first_error}`),
  ];
}

export default {
  path: "scan",
  title: "Scan a file",
  about: "Judge every row of an export. The server keeps no copy.",
  icon: ICON,
  render,
};
