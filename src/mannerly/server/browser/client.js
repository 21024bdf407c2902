// Calls a Mannerly server. Every failure is an Error whose message is fit to show.

const PATIENCE = { batch: 8_000, rewrite: 25_000 };
/** No preset flags a label below this, so a fainter finding is not why a text was flagged. */
const FAINT = 0.4;

export function connect({ server, key, preset }) {
  async function post(route, body) {
    const signal = AbortSignal.timeout(PATIENCE[route]);
    const response = await fetch(`${server}/v1/${route}`, {
      method: "POST",
      headers: { authorization: `Bearer ${key}`, "content-type": "application/json" },
      body: JSON.stringify({ ...body, preset: preset || null }),
      credentials: "omit",
      signal,
    }).catch(async () => {
      throw new Error(signal.aborted ? "The server is too slow to answer." : await whyNoAnswer(server));
    });
    const answer = await response.json().catch(() => null);
    if (response.ok && answer) return answer;
    throw new Error(answer?.error?.message ?? `The server gave an unreadable answer, with status ${response.status}.`);
  }

  return {
    /** For each text, null if it is allowed, or else the reasons `{ abuse, scam }`, of which one may be missing. */
    judge: async (texts) => (await post("batch", { texts })).verdicts.map(reasonsOf),
    /** Null if there is no polite version. */
    async rewrite(text) {
      const { rewrite } = await post("rewrite", { text });
      return rewrite === text ? null : rewrite;
    },
  };
}

/** The server does not let other origins read its refusal of a key, so that looks like no answer at all. */
function whyNoAnswer(server) {
  return fetch(`${server}/healthz`, { mode: "no-cors", signal: AbortSignal.timeout(2_000) }).then(
    () => "The server does not accept this key. Pair again.",
    () => "The server cannot be reached.",
  );
}

function reasonsOf({ action, findings }) {
  if (action === "allow") return null;
  const strongestFirst = findings.toSorted((a, b) => b.score - a.score);
  const scam = strongestFirst.find(({ label }) => label === "scam")?.reason;
  const abuse = strongestFirst.find(({ label, score }) => label !== "scam" && (score >= FAINT || !scam))?.reason;
  return abuse || scam ? { abuse, scam } : { abuse: "breaks the rules" };
}
