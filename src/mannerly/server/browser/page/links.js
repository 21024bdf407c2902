// Holds a click on a scam link until the reader has seen why.

/** To another site, or to the site's own redirect page. */
function leadsAway(link) {
  return /^https?:$/.test(link.protocol) && (link.hostname !== location.hostname || /=https?[:%]/i.test(link.search));
}

/** `scamAt(link)` gives a reason, or nothing. A link that is not judged yet opens as usual. */
function guardLinks(scamAt, mayOpen, signal) {
  function onClick(event) {
    const path = event.composedPath();
    const link = path.find((node) => node.localName === "a");
    const reason = link && event.button < 2 && leadsAway(link) && scamAt(link);
    if (!reason || path.some((node) => node.localName === COVER)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    const { href } = link;
    const target = event.button || event.ctrlKey || event.metaKey ? "_blank" : link.target || "_self";
    warn(link, reason, mayOpen && (() => open(href, target, "noreferrer")));
  }

  for (const type of ["click", "auxclick"]) addEventListener(type, onClick, { capture: true, signal });
}

function warn(link, reason, proceed) {
  const dialog = part("dialog", `${LOOKS.card} width: min(420px, 90vw); padding: 20px 22px;`);
  const anyway = () => {
    dialog.close();
    proceed();
  };
  dialog.ariaLabel = "This link may be a scam";
  dialog.append(
    part("div", `${LOOKS.strong} font-size: 17px;`, dialog.ariaLabel),
    part("div", `${LOOKS.quiet} margin-top: 4px;`, `Mannerly's reason: ${reason}.`),
    part("div", `${LOOKS.quote} margin: 14px 0; background: light-dark(#fdeeee, #33201f);`, link.hostname),
    part(
      "div",
      LOOKS.row,
      action("Stay here", "primary", () => dialog.close()),
      proceed && action("Open anyway", "plain", anyway),
    ),
  );
  const host = island("mannerly-warning", document.body, "all: initial;", dialog);
  dialog.addEventListener("close", () => host.remove());
  document.documentElement.append(host);
  dialog.showModal();
}
