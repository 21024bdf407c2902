// Asks the server about each text once. Answers are kept by digest, in memory, until the browser closes.

import { connect } from "../client.js";

const TROUBLE_LASTS = 60_000;
const memory = chrome.storage.session;
/** Promised answers by digest, so that two tabs share one request. */
const awaited = new Map();

export const judge = (settings, texts) => remembered(settings, "judge", texts, (client, fresh) => client.judge(fresh));

export async function rewrite(settings, text) {
  const [polite] = await remembered(settings, "rewrite", [text], async (client) => [await client.rewrite(text)]);
  return polite;
}

/** Why pages are not being judged, or null. */
export async function trouble(settings) {
  try {
    await clientFor(settings).judge([]);
  } catch (error) {
    return error.message;
  }
  // A server can answer an empty request at once, and still be too slow or too busy for real ones.
  const { failure } = await memory.get("failure");
  return failure && Date.now() - failure.at < TROUBLE_LASTS ? `A moment ago: ${failure.message}` : null;
}

export const forget = () => memory.clear();

function clientFor({ pairing, preset }) {
  if (!pairing) throw new Error("Not paired with a server yet.");
  return connect({ ...pairing, preset });
}

async function remembered(settings, kind, texts, request) {
  const client = clientFor(settings);
  const ids = await Promise.all(texts.map((text) => digest([kind, settings.pairing, settings.preset, text])));
  // Requests under way are noted first, since one may end while the memory is being read.
  const answers = new Map(ids.map((id) => [id, awaited.get(id)]));
  const kept = await memory.get(ids);
  const fresh = new Map();
  for (const [index, id] of ids.entries()) {
    const answer = id in kept ? kept[id].answer : (answers.get(id) ?? awaited.get(id));
    if (answer === undefined) fresh.set(id, texts[index]);
    else answers.set(id, answer);
  }
  if (fresh.size) {
    const replies = keep([...fresh.keys()], request(client, [...fresh.values()]));
    for (const [index, id] of [...fresh.keys()].entries()) {
      const answer = replies.then((all) => all[index]);
      awaited.set(id, answer);
      answers.set(id, answer);
    }
  }
  return Promise.all(ids.map((id) => answers.get(id)));
}

async function keep(ids, request) {
  try {
    const answers = await request;
    const entries = Object.fromEntries(ids.map((id, index) => [id, { answer: answers[index] }]));
    // When the browser's quota is full, start again.
    await memory.set({ ...entries, failure: null }).catch(forget);
    return answers;
  } catch (error) {
    await memory.set({ failure: { message: error.message, at: Date.now() } });
    throw error;
  } finally {
    for (const id of ids) awaited.delete(id);
  }
}

async function digest(value) {
  const bytes = new TextEncoder().encode(JSON.stringify(value));
  return new Uint8Array(await crypto.subtle.digest("SHA-256", bytes), 0, 18).toBase64();
}
