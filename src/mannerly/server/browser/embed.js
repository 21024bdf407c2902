// The entry of hint.js, which the server joins from the extension's own files for a site owner's script tag.

const { src, dataset } = document.currentScript;
const client = connect({ server: new URL(".", src).href.slice(0, -1), key: dataset.key, preset: dataset.preset });
const judge = (texts) =>
  client.judge(texts).catch((error) => {
    console.warn(`Mannerly: ${error.message}`);
    throw error;
  });
watchDrafts({ ...client, judge }, new AbortController().signal, dataset.within);
