// Has what is near the viewport judged, in batches and the visible part first, and acts on the answers.

const [BATCH_TEXTS, BATCH_CHARACTERS, IN_FLIGHT] = [100, 20_000, 2];
const [FIRST_RETRY, LAST_RETRY] = [2_000, 30_000];
const STALE_COVER = 500;

function watchComments(server, { mayReveal, treatment, css }, signal) {
  /** For each comment, what was last read there: `{ element, text, reasons, isCovered }`. */
  const known = new WeakMap();
  const counted = new WeakSet();
  const scams = new Map();
  let waiting = [];
  let senders = 0;
  let retry = FIRST_RETRY;
  let rewrites = Promise.resolve();

  const lookAgain = watchNearby((element, isLink, isVisible) => {
    const item = { element, isLink, isVisible, text: isLink ? element.href.slice(0, LONGEST_TEXT) : textOf(element) };
    if (!isLink) {
      const last = known.get(element);
      if (last?.text === item.text && (!last.isCovered || coverOf(element))) return;
      known.set(element, item);
      if (!item.text) return uncover(element);
      // The cover of an earlier text may stay for a moment, but it must not wait for a slow server.
      const expire = () => stands(item) && !item.isCovered && uncover(element);
      if (element.matches(COVERED)) setTimeout(expire, STALE_COVER);
    }
    waiting.push(item);
    if (senders < IN_FLIGHT) send();
  }, signal);

  const stands = (item) => !signal.aborted && (item.isLink || known.get(item.element) === item);

  async function send() {
    senders++;
    while (waiting.length && !signal.aborted) {
      // Lets the observer hand over the rest of what it found.
      await null;
      const batch = nextBatch();
      if (!batch.length) break;
      const answers = await server.judge(batch.map(({ text }) => text)).catch(() => null);
      if (!answers) {
        await postpone(batch);
        continue;
      }
      retry = FIRST_RETRY;
      for (const [index, item] of batch.entries()) item.reasons = answers[index];
      for (const item of batch.filter(stands)) (item.isLink ? markLink : treat)(item);
    }
    senders--;
  }

  /** Only what is visible may be sent beside another batch, so the rest never slows it down. */
  function nextBatch() {
    const visible = waiting.filter(({ isVisible }) => isVisible);
    let characters = 0;
    const fits = ({ text }, index) => index < BATCH_TEXTS && ((characters += text.length) <= BATCH_CHARACTERS || !index);
    const batch = new Set((visible.length || senders > 1 ? visible : waiting).filter(fits));
    waiting = waiting.filter((item) => !batch.has(item));
    return [...batch];
  }

  /** After a while, those that are still near are tried again. */
  async function postpone(items) {
    await new Promise((resolve) => setTimeout(resolve, retry));
    retry = Math.min(2 * retry, LAST_RETRY);
    for (const { element, isLink } of [...items, ...waiting.splice(0)]) {
      if (!isLink) known.delete(element);
      lookAgain(element, isLink);
    }
  }

  function markLink({ element, text, reasons }) {
    if (reasons?.scam) scams.set(text, reasons.scam);
    element.toggleAttribute("data-mannerly-scam", scams.has(text));
    if (scams.has(text)) addStyles(element, css);
  }

  function treat(item) {
    const { element, text, reasons } = item;
    if (!reasons) return uncover(element);
    const reveal = () => {
      item.isCovered = false;
      uncover(element);
    };
    item.isCovered = true;
    addStyles(element, css);
    blur(element, text, reasons.scam ?? reasons.abuse, mayReveal && reveal);
    if (treatment === "rewrite" && !reasons.scam && text.length <= LONGEST_REWRITE) {
      const isWanted = () => stands(item) && item.isCovered && element.isConnected;
      // One at a time, so that rewrites never hold up judging. Without a polite version, it stays blurred.
      rewrites = rewrites.then(async () => {
        const polite = isWanted() && (await server.rewrite(text).catch(() => null));
        if (polite && isWanted()) showPolite(element, polite, mayReveal && reveal);
      });
    }
    if (!counted.has(element)) server.countHidden();
    counted.add(element);
  }

  /** A shortened or wrapped address gives nothing away, but the comment around it may. */
  function scamAt(link) {
    let comment = link;
    while (comment && !known.has(comment)) comment = parentOf(comment);
    return scams.get(link.href.slice(0, LONGEST_TEXT)) ?? known.get(comment)?.reasons?.scam;
  }

  guardLinks(scamAt, mayReveal, signal);
  signal.addEventListener("abort", () => restore(document));
}
