// The card beside an editor. It takes no focus, and only its buttons take clicks, so it is never in the way of posting.

const HINT = "mannerly-hint";
const GAP = 8;

/** Gives `{ show(title, polite, ...buttons), place(), close() }`. */
function openHint(editor) {
  const card = part("div", `${LOOKS.card} position: fixed; inset: auto; margin: 0; pointer-events: none;`);
  Object.assign(card, { popover: "manual", role: "status" });
  const host = island(HINT, editor, "all: initial; display: contents;", card);
  host.addEventListener("mousedown", (event) => event.preventDefault());
  // Here it is next in the tab order, and inside any modal dialog that the editor is in.
  editor.after(host);
  card.showPopover();

  /** Above the editor if there is room, since the button that posts is usually below. */
  function place() {
    const { left, top, bottom, width } = editor.getBoundingClientRect();
    card.style.width = `${Math.min(Math.max(width, 300), 440, innerWidth - 2 * GAP)}px`;
    const { offsetWidth, offsetHeight } = card;
    const above = top - offsetHeight - GAP;
    const below = Math.min(bottom + GAP, Math.max(top, innerHeight - offsetHeight - GAP));
    card.style.top = `${above >= 0 ? above : below}px`;
    card.style.left = `${Math.max(GAP, Math.min(left, innerWidth - offsetWidth - GAP))}px`;
  }

  function show(title, polite, ...buttons) {
    const heading = part("div", LOOKS.row, part("span", LOOKS.dot), part("span", `${LOOKS.strong} flex: 1;`, title));
    const choices = part("div", LOOKS.row, ...buttons);
    if (polite) {
      const quote = part("div", `${LOOKS.quote} max-height: 9em; overflow: auto;`, polite);
      card.replaceChildren(heading, quote, choices);
      quote.style.pointerEvents = quote.scrollHeight > quote.clientHeight ? "auto" : "none";
    } else {
      heading.append(choices);
      card.replaceChildren(heading);
    }
    place();
  }

  return { show, place, close: () => host.remove() };
}
