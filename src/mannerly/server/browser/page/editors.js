// Text areas and rich-text boxes. A one-line `input`, where passwords, cards and addresses go, is never one of them.

const SENSITIVE =
  /pass(word|wd|code|.?phrase)|secret|token|private.?key|seed|mnemonic|recovery|one-time|e-?mail|payment|credit|card.?(num|no)|\b(cc-|cvv|cvc|iban|ssn|otp|pin)\b/i;
const DESCRIPTIONS = ["name", "id", "autocomplete", "inputmode", "placeholder", "aria-label"];

/** The editor that holds `target`, unless there is none or it may hold something private. */
function editorAt(target) {
  if (target.localName === "input" || !(target.localName === "textarea" || target.isContentEditable)) return null;
  let editor = target;
  while (editor.parentElement?.isContentEditable && editor.localName !== "body") editor = editor.parentElement;
  return editor.readOnly || isSensitive(editor) ? null : editor;
}

function isSensitive(editor) {
  const labels = [...(editor.labels ?? [])].flatMap((label) => [...label.childNodes]);
  const words = [
    ...DESCRIPTIONS.map((name) => editor.getAttribute(name)),
    ...labels.filter((node) => !node.contains(editor)).map((node) => node.textContent),
  ];
  return (
    SENSITIVE.test(words.join(" ").replaceAll("_", " ")) ||
    /disc|circle|square/.test(getComputedStyle(editor).webkitTextSecurity) ||
    Boolean(editor.closest("form")?.querySelector("[type=password], [autocomplete*='cc-']"))
  );
}

const draftOf = (editor) => (editor.value ?? editor.innerText).trim();

/** Replaces the draft as typing would, so that the page notices and Ctrl+Z works. Gives a function that undoes it. */
async function replaceDraft(editor, text) {
  const before = draftOf(editor);
  editor.focus();
  if (editor.localName === "textarea") editor.select();
  else if (await pasteOver(editor, text)) return () => replaceDraft(editor, before);
  if (editor.matches(":focus")) document.execCommand("insertText", false, text);
  return () => {
    editor.focus();
    document.execCommand("undo");
  };
}

/** Selects all. An editor with a model of its own takes a paste, and would be put out of step by a change to its DOM. */
async function pasteOver(editor, text) {
  getSelection().selectAllChildren(editor);
  // Such editors learn of a selection from an event, which some of them throttle.
  await new Promise((resolve) => setTimeout(resolve, 120));
  const options = { clipboardData: new DataTransfer(), bubbles: true, cancelable: true, composed: true };
  const paste = new ClipboardEvent("paste", options);
  paste.clipboardData.setData("text/plain", text);
  return !editor.dispatchEvent(paste);
}
