// The entry in each frame of a site that is turned on. The files of this folder are classic scripts, in one scope.

const background = {
  judge: (texts) => ask("judge", texts),
  rewrite: (text) => ask("rewrite", text),
  countHidden: () => ask("countHidden").catch(() => {}),
};
let running;

async function restart() {
  running?.abort();
  const { signal } = (running = new AbortController());
  const settings = await ask("settings").catch(() => null);
  if (!settings || signal.aborted) return;
  watchComments(background, settings, signal);
  watchDrafts(background, signal);
}

chrome.runtime.onMessage.addListener((_, __, respond) => {
  restart();
  respond(true);
});
// A page that the Back button brings out of the cache has missed any change of settings.
addEventListener("pageshow", (event) => event.isTrusted && event.persisted && restart());
restart();
