// Runs the page scripts on the sites that the user turned on and the browser allows, and nowhere else.

import { EVERY_SITE, patternOf } from "../patterns.js";
import { load } from "./settings.js";

const FILES = ["parts", "editors", "hint", "drafts", "selectors", "comments", "nearby", "covers", "links", "reader"];
const js = ["/ask.js", ...[...FILES, "main"].map((name) => `/page/${name}.js`)];
const css = ["/page/page.css"];

const isGranted = (pattern) => chrome.permissions.contains({ origins: [pattern] });

export async function isOn({ family, sites }, host) {
  return (Boolean(family) || sites.includes(host)) && isGranted(patternOf(host));
}

/** Chromium takes single sites away along with "all sites", so that one stays while any site is on. */
export async function giveBackAccess() {
  const { sites } = await load();
  const needed = sites.length ? [EVERY_SITE, ...sites.map(patternOf)] : [];
  const { origins } = await chrome.permissions.getAll();
  await chrome.permissions.remove({ origins: origins.filter((origin) => !needed.includes(origin)) });
}

/** Makes future pages, and those that are open, follow the settings. */
export async function applySettings() {
  const { family, sites } = await load();
  const wanted = [...(family ? [EVERY_SITE] : []), ...sites.map(patternOf)];
  const granted = await Promise.all(wanted.map(isGranted));
  const matches = wanted.filter((_, index) => granted[index]);
  await register(matches);
  const covered = matches.length ? await chrome.tabs.query({ url: matches }) : [];
  for (const { id } of await chrome.tabs.query({})) {
    const isCovered = covered.some((tab) => tab.id === id);
    // Not awaited: a frozen tab answers only once it is shown again. A browser's own pages refuse scripts.
    refresh(id, isCovered).catch(() => {});
  }
}

async function register(matches) {
  const script = {
    id: "page",
    matches,
    js,
    css,
    runAt: "document_start",
    allFrames: true,
    matchOriginAsFallback: true,
  };
  const [registered] = await chrome.scripting.getRegisteredContentScripts();
  if (!matches.length) await chrome.scripting.unregisterContentScripts();
  else if (registered) await chrome.scripting.updateContentScripts([script]);
  else await chrome.scripting.registerContentScripts([script]);
}

async function refresh(tabId, isCovered) {
  await chrome.action.setBadgeText({ tabId, text: "" });
  const isRunning = await chrome.tabs.sendMessage(tabId, "restart").catch(() => false);
  if (isRunning || !isCovered) return;
  const frames = await chrome.scripting.executeScript({ target: { tabId, allFrames: true }, func: claim });
  const target = { tabId, frameIds: frames.filter(({ result }) => result).map(({ frameId }) => frameId) };
  if (!target.frameIds.length) return;
  await chrome.scripting.insertCSS({ target, files: css });
  await chrome.scripting.executeScript({ target, files: js });
}

/** Runs in a frame, and is true once at most. Two changes of settings may overlap, or the page may still be loading. */
function claim() {
  const isFree = typeof restart !== "function" && globalThis.isClaimed !== true;
  globalThis.isClaimed = true;
  return isFree;
}
