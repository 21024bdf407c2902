import { api, send } from "./api.js";
import { button, card, field, fill, h, select, toast } from "./dom.js";

const BROWSERS = {
  chromium: {
    name: "Chrome or Edge",
    steps: [
      ["Unzip the download into a folder that you will keep."],
      ["Open ", h("code", "chrome://extensions"), " and switch on ", h("b", "Developer mode"), "."],
      ["Choose ", h("b", "Load unpacked"), ", and pick that folder."],
    ],
  },
  firefox: {
    name: "Firefox",
    steps: [
      ["Open ", h("code", "about:debugging"), " and choose ", h("b", "This Firefox"), "."],
      ["Choose ", h("b", "Load Temporary Add-on"), ", and pick the download."],
      ["It stays until Firefox closes. To keep it, have Mozilla sign the copy with no key, and pair that by code."],
    ],
  },
};
const LAST_STEP = ["On a site with comments, open Mannerly from the toolbar and switch it on."];

async function render(view) {
  const { address, keyless_scoring } = await api("v1/me");
  const keyless = "Each button here creates a key. After the first, programs on this machine need a key too.";
  const code = keyCard(
    "Pair an installed copy",
    "For a copy with no key, or after this server has moved. Paste the code under Server in the extension's popup.",
    ["Make a pairing code", "Extension, paired by code"],
    (key) => `${address}#${key}`,
  );
  const tag = keyCard(
    "The hint on your own site",
    "One script tag offers your visitors a polite version of an abusive draft. They can read its key, which only scores.",
    ["Make a script tag", "Comment form"],
    (key) => `<script src="${address}/hint.js" data-key="${key}" defer></script>`,
  );
  const columns = h("div.columns", h("div.stack", installCard(address), tag), code);
  fill(view, keyless_scoring && h("p.suggestion", keyless), columns);
}

function installCard(address) {
  const choices = Object.entries(BROWSERS).map(([value, { name }]) => [value, name]);
  const value = navigator.userAgent.includes("Firefox") ? "firefox" : "chromium";
  const browser = select(choices, { value, onchange: showSteps });
  const [steps, unpaired] = [h("ol.stack.close"), h("a", { download: "" }, "a copy with no key")];
  const fileName = () => `mannerly-${browser.value}.zip`;

  function showSteps() {
    const lines = [...BROWSERS[browser.value].steps, LAST_STEP].map((words) => h("li", words));
    fill(steps, lines);
    unpaired.href = `extension/${fileName()}`;
  }

  async function download() {
    const response = await send(`v1/extension/${browser.value}`, { method: "POST" });
    const href = URL.createObjectURL(await response.blob());
    h("a", { href, download: fileName() }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  showSteps();
  return card(
    "Install it",
    h("p", "The download is already paired with ", h("code", address), ", by a new key that can only score."),
    h("div.filters", field("Browser", browser), button("Download and pair", download, "primary")),
    steps,
    h("p.quiet.ruled", "Whoever has that file can score here until you revoke its key. To share, use ", unpaired, "."),
  );
}

/** `textFor(key)` is what the user copies. */
function keyCard(title, about, [label, name], textFor) {
  const made = h("div", { role: "status" });

  async function make() {
    const text = textFor((await api("v1/keys", { body: { name, scope: "score" } })).key);
    const copy = () => navigator.clipboard.writeText(text).then(() => toast("Copied."));
    fill(made, h("div.suggestion", h("code.secret", text), navigator.clipboard && button("Copy", copy)));
  }

  return card(title, h("p.quiet", about), h("div.row", button(label, make)), made);
}

export default {
  path: "extension",
  title: "Extension",
  about: "Hide abuse on any site, and think twice before posting.",
  icon: "M5 7h4a2.5 2.5 0 1 1 4 0h4v4a2.5 2.5 0 1 1 0 4v5h-4a2.5 2.5 0 1 0-4 0H5v-5a2.5 2.5 0 1 0 0-4Z",
  render,
};
