// Judges a draft when its writer pauses, and offers the polite version. The extension and hint.js both run this.

const TYPING_PAUSE = 500;
const LONGEST_REWRITE = 10_000;

/** `server` has `judge` and `rewrite`. `within` is a selector that editors must be in. */
function watchDrafts(server, signal, within = "*") {
  /** The draft that was last looked at: `{ editor, text, hint, follower }`. */
  let current = {};
  /** Writing on after "Keep mine" or "Undo" brings no further hint. */
  let kept = {};
  let pause;

  function onTyping(event) {
    if (!event.isTrusted) return;
    if (event.key === "Escape") return dismiss();
    const editor = editorAt(event.composedPath()[0]);
    if (!editor?.closest(within)) return;
    clearTimeout(pause);
    // Whatever fails, the writer is left alone.
    pause = setTimeout(() => consider(editor).catch(() => {}), TYPING_PAUSE);
  }

  async function consider(editor) {
    const text = draftOf(editor);
    if (editor === current.editor && text === current.text) return;
    dismiss();
    const draft = (current = { editor, text });
    if (!text || text.length > LONGEST_REWRITE || (editor === kept.editor && text.startsWith(kept.text))) return;
    const [reasons] = await server.judge([text]);
    // A site's own script tag and the extension may both be watching.
    if (!reasons?.abuse || !stands(draft) || editor.nextElementSibling?.localName === HINT) return;
    const title = `This may hurt: it ${reasons.abuse}.`;
    const keep = action("Keep mine", "plain", () => keepDraft(draft));
    const hint = open(draft);
    hint.show(title, null, keep);
    const polite = await server.rewrite(text);
    if (!polite || !draft.hint) return;
    const accept = action("Use this instead", "primary", () => stands(draft) && use(draft, polite));
    hint.show(title, polite, accept, keep);
  }

  function keepDraft(draft) {
    kept = draft;
    dismiss();
    draft.editor.focus();
  }

  async function use(draft, polite) {
    const { editor } = draft;
    dismiss();
    const undo = await replaceDraft(editor, polite);
    // Some editors draw a change a moment later.
    await new Promise((resolve) => requestAnimationFrame(resolve));
    current = { editor, text: draftOf(editor) };
    const back = action("Undo", "plain", () => {
      keepDraft(draft);
      undo();
    });
    open(current).show("Your draft was replaced.", null, back);
  }

  const stands = (draft) => draft === current && draft.editor.checkVisibility() && draftOf(draft.editor) === draft.text;

  function open(draft) {
    draft.hint = openHint(draft.editor);
    // No event tells that a page has emptied, moved or removed its editor.
    draft.follower = setInterval(() => (stands(draft) ? draft.hint.place() : forget()), 200);
    return draft.hint;
  }

  /** The same draft gets no second hint. */
  function dismiss() {
    clearInterval(current.follower);
    current.hint?.close();
    current.hint = null;
  }

  function forget() {
    dismiss();
    current = {};
  }

  // Editors with a model of their own cancel `beforeinput` or `paste`, and then there is no `input`.
  for (const type of ["beforeinput", "input", "paste", "keydown"]) {
    addEventListener(type, onTyping, { capture: true, signal });
  }
  addEventListener("scroll", () => current.hint?.place(), { capture: true, passive: true, signal });
  signal.addEventListener("abort", () => {
    clearTimeout(pause);
    forget();
  });
}
