// Answers the page scripts and the popup. Web pages and other extensions have no way to send a message here.

import { connect } from "../client.js";
import { lock, unlock } from "./family.js";
import { forget, judge, rewrite, trouble } from "./judging.js";
import { adoptPackedPairing, load, pairingOf, save } from "./settings.js";
import { applySettings, giveBackAccess, isOn } from "./sites.js";

/** Runs `work` after all that was queued before it, so that neither a count nor a wrong PIN is lost in a race. */
function inTurn(work) {
  const result = turn.then(work);
  turn = result.catch(() => {});
  return result;
}
let turn = Promise.resolve();

const pageCss = fetch("/page/page.css").then((file) => file.text());
const countOf = async (tabId) => Number(await chrome.action.getBadgeText({ tabId }));

const FOR_PAGES = {
  __proto__: null,
  settings: async ({ family, treatment }) => ({ mayReveal: !family, treatment, css: await pageCss }),
  judge,
  rewrite,
  countHidden: (_, __, { id: tabId }) =>
    inTurn(async () => chrome.action.setBadgeText({ tabId, text: String((await countOf(tabId)) + 1) })),
};

const QUESTIONS = {
  trouble,
  async state(settings, { host, tabId }) {
    const { pairing, preset, treatment, family } = settings;
    const on = Boolean(host) && (await isOn(settings, host));
    return { server: pairing?.server, preset, treatment, family: Boolean(family), on, count: await countOf(tabId) };
  },
};

const CHANGES = {
  lock: (_, pin) => lock(pin),
  unlock: (_, pin) => unlock(pin).then(giveBackAccess),
  choose: (_, { preset, treatment }) => save({ preset, treatment }),
  turnOn: ({ sites }, host) => save({ sites: [...new Set([...sites, host])] }),
  turnOff: ({ sites }, host) => save({ sites: sites.filter((site) => site !== host) }).then(giveBackAccess),
  async pair(_, code) {
    const pairing = pairingOf(code);
    await connect(pairing).judge([]);
    await save({ pairing });
    await forget();
  },
};

async function answerPage({ type, detail }, { origin, tab }) {
  const settings = await load();
  if (!(await isOn(settings, new URL(origin).hostname))) throw new Error("Mannerly is off on this site.");
  return FOR_PAGES[type](settings, detail, tab);
}

async function answerPopup({ type, detail }) {
  if (type in QUESTIONS) return QUESTIONS[type](await load(), detail);
  return inTurn(async () => {
    const settings = await load();
    if (settings.family && type !== "unlock") throw new Error("Family mode is on. Turn it off with the PIN first.");
    await CHANGES[type](settings, detail);
    await applySettings();
  });
}

chrome.runtime.onMessage.addListener((message, sender, respond) => {
  const answer = sender.url?.startsWith(chrome.runtime.getURL("")) ? answerPopup : answerPage;
  answer(message, sender).then(
    (value) => respond({ value }),
    (error) => respond({ error: error.message }),
  );
  return true;
});

// The browser's permission prompt can close the popup, so the grant itself has to finish the job.
for (const event of [chrome.permissions.onAdded, chrome.permissions.onRemoved]) {
  event.addListener(() => inTurn(applySettings));
}
for (const event of [chrome.runtime.onInstalled, chrome.runtime.onStartup]) {
  event.addListener(() => inTurn(() => adoptPackedPairing().then(applySettings)));
}
chrome.action.setBadgeBackgroundColor({ color: "#0f766e" });
