// What the user chose. Only the background reads it, so the key never enters a page's process.

const DEFAULTS = {
  /** `{ server, key }` */
  pairing: null,
  /** The pairing that came with the download, once it has been taken over. */
  packedKey: null,
  /** The host names that the user turned on. */
  sites: [],
  /** Empty for the server's own. */
  preset: "",
  /** "blur" or "rewrite" */
  treatment: "blur",
  /** While family mode is on: `{ salt, hash, wrongTries, lockedUntil }` */
  family: null,
};

export const load = () => chrome.storage.local.get(DEFAULTS);

export const save = (changes) => chrome.storage.local.set(changes);

/** A download from the console brings its pairing in a file that no page can read. A newer download wins. */
export async function adoptPackedPairing() {
  const pairing = await (await fetch("/pairing.json")).json();
  if (pairing && pairing.key !== (await load()).packedKey) await save({ pairing, packedKey: pairing.key });
}

/** A code is the server's address and a key, as in `http://localhost:8000#mk_…`. */
export function pairingOf(code) {
  const [, server, key] = code.trim().match(/^(https?:\/\/[^\s#?@]+?)\/?#([\w-]+)$/) ?? [];
  if (!server) throw new Error("That is not a pairing code. The console's Extension page makes one.");
  return { server, key };
}
