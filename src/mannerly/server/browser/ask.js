// How the popup and the page scripts call the background.

async function ask(type, detail) {
  const { value, error } = await chrome.runtime.sendMessage({ type, detail });
  if (error) throw new Error(error);
  return value;
}
