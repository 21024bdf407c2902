// Follows a page as it changes and scrolls, and tells of each comment and link that comes near the viewport.

const [SLICE, LONGEST_PAUSE, WHILE_LOADING] = [6, 30, 100];
const MARGIN = "600px";
const CHANGES = { subtree: true, childList: true, characterData: true, attributeFilter: ["href"] };

/** Calls `onNear(element, isLink, isVisible)`, again after any change. Gives a function that looks at one anew. */
function watchNearby(onNear, signal) {
  const [comments, links] = [false, true].map((isLink) => {
    const notice = (entries, observer) => {
      for (const { target, isIntersecting, boundingClientRect: box } of entries) {
        if (!isIntersecting) continue;
        observer.unobserve(target);
        onNear(target, isLink, box.bottom > 0 && box.top < innerHeight);
      }
    };
    return new IntersectionObserver(notice, { rootMargin: MARGIN, scrollMargin: MARGIN });
  });
  const backlog = [];
  /** Since the latest change. A script may add a node, and then each node inside it. */
  let seen;

  function* walk(root) {
    const stack = [root];
    for (let node; (node = stack.pop()); yield) {
      if (seen.has(node)) continue;
      seen.add(node);
      for (let child = node.lastChild; child; child = child.previousSibling) stack.push(child);
      if (node.shadowRoot && !node.localName.startsWith("mannerly-")) {
        changes.observe(node.shadowRoot, CHANGES);
        stack.push(node.shadowRoot);
      }
      const comment = node.nodeType === Node.TEXT_NODE && commentAt(node);
      if (comment) comments.observe(comment);
      else if (node.localName === "a" && leadsAway(node)) links.observe(node);
    }
  }

  function* steps() {
    for (; backlog.length; backlog.shift()) {
      for (const { type, target, addedNodes } of backlog[0]) {
        // The page may have emptied a covered comment, or thrown its cover out.
        const covered = (target.closest ? target : target.parentElement)?.closest(COVERED);
        if (covered) comments.observe(covered);
        for (const node of type === "childList" ? addedNodes : [target]) yield* walk(node);
      }
    }
  }

  /** In slices of a few milliseconds, so that a huge page never holds up the main thread. */
  async function follow(records) {
    seen = new WeakSet();
    if (backlog.push(records) > 1) return;
    let deadline = performance.now() + SLICE;
    for (const _ of steps()) {
      if (performance.now() < deadline) continue;
      await new Promise((resolve) => requestIdleCallback(resolve, { timeout: LONGEST_PAUSE }));
      if (signal.aborted) return;
      deadline = performance.now() + SLICE;
    }
  }

  const changes = new MutationObserver(follow);

  /** While the page loads it is only walked now and then: to observe the parser would slow it down. */
  function start() {
    if (signal.aborted) return;
    const isLoading = document.readyState === "loading";
    if (isLoading) setTimeout(start, WHILE_LOADING);
    else changes.observe(document, CHANGES);
    if (!isLoading || !backlog.length) follow([{ target: document }]);
  }

  start();
  signal.addEventListener("abort", () => [changes, comments, links].forEach((observer) => observer.disconnect()));
  return (element, isLink) => signal.aborted || (isLink ? links : comments).observe(element);
}
