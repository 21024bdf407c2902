import { EVERY_SITE, patternOf } from "../patterns.js";

const $ = (id) => document.getElementById(id);
const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
const host = /^https?:/.test(tab.url) ? new URL(tab.url).hostname : null;
const state = () => ask("state", { host, tabId: tab.id });

function tell(id, message) {
  Object.assign($(id), { textContent: message ?? "", hidden: !message });
}

function showCount({ on, count }) {
  const hidden = `${count} comment${count === 1 ? "" : "s"} hidden on this page`;
  $("count").textContent = on ? hidden : host ? "Off on this site" : "Extensions cannot work here";
}

async function showState() {
  const { server, preset, treatment, family, on, count } = await state();
  showCount({ on, count });
  $("host").textContent = host ?? "This page";
  Object.assign($("on"), { checked: on, disabled: !host || family });
  $("preset").value = preset;
  $("treatment").value = treatment;
  $("choices").disabled = $("lock").hidden = $("pair").hidden = family;
  $("unlock").hidden = !family;
  $("family-state").textContent = family ? "On, and locked" : "Off";
  $("server").textContent = server ? new URL(server).host : "None";
  $("pairing").open ||= !server;
  $("ungranted").hidden = !family || (await chrome.permissions.contains({ origins: [EVERY_SITE] }));
}

async function showConnection() {
  const trouble = await ask("trouble");
  $("connection").textContent = trouble ? "Not working" : "Connected";
  $("connection").className = trouble ? "bad" : "good";
  tell("trouble", trouble && `${trouble} Pages are left as they are.`);
}

function handle(id, type, change) {
  $(id).addEventListener(type, async (event) => {
    if (type === "submit") event.preventDefault();
    tell("problem", null);
    await change(event.target).catch((error) => tell("problem", error.message));
    if (type === "submit") event.target.reset();
    await showState();
  });
}

/** Both start at once: the request needs the click to be fresh, and its prompt may close this popup. */
async function askWithPermission(pattern, type, detail) {
  const [, granted] = await Promise.all([ask(type, detail), chrome.permissions.request({ origins: [pattern] })]);
  return granted;
}

handle("on", "change", async ({ checked }) => {
  if (!checked || !(await askWithPermission(patternOf(host), "turnOn", host))) await ask("turnOff", host);
});
handle("choices", "change", () => ask("choose", { preset: $("preset").value, treatment: $("treatment").value }));
handle("lock", "submit", async ({ pin, again }) => {
  if (pin.value !== again.value) throw new Error("The two PINs differ.");
  await askWithPermission(EVERY_SITE, "lock", pin.value);
});
handle("unlock", "submit", ({ pin }) => ask("unlock", pin.value));
handle("grant", "click", () => chrome.permissions.request({ origins: [EVERY_SITE] }));
handle("pair", "submit", async ({ code }) => {
  await ask("pair", code.value);
  $("pairing").open = false;
  await showConnection();
});

showState();
showConnection();
// The count grows while the page is being judged.
setInterval(async () => showCount(await state()), 500);
