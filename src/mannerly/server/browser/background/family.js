// The PIN that locks family mode.

import { load, save } from "./settings.js";

const ROUNDS = 600_000;
const FREE_TRIES = 3;
const [FIRST_DELAY, LONGEST_DELAY] = [30_000, 3_600_000];

export async function lock(pin) {
  if (!/^\d{4,12}$/.test(pin)) throw new Error("A PIN has 4 to 12 digits.");
  const salt = crypto.randomUUID();
  await save({ family: { salt, hash: await hashed(pin, salt), wrongTries: 0, lockedUntil: 0 } });
}

export async function unlock(pin) {
  const { family } = await load();
  if (!family) return;
  const seconds = Math.ceil((family.lockedUntil - Date.now()) / 1000);
  if (seconds > 0) {
    const wait = seconds > 90 ? `${Math.ceil(seconds / 60)} minutes` : `${seconds} seconds`;
    throw new Error(`Too many wrong tries. Wait ${wait}.`);
  }
  if ((await hashed(pin, family.salt)) === family.hash) return save({ family: null });
  const wrongTries = family.wrongTries + 1;
  const delay = wrongTries < FREE_TRIES ? 0 : Math.min(FIRST_DELAY * 2 ** (wrongTries - FREE_TRIES), LONGEST_DELAY);
  await save({ family: { ...family, wrongTries, lockedUntil: Date.now() + delay } });
  throw new Error("That is not the PIN.");
}

async function hashed(pin, salt) {
  const bytes = (text) => new TextEncoder().encode(text);
  const secret = await crypto.subtle.importKey("raw", bytes(pin), "PBKDF2", false, ["deriveBits"]);
  const method = { name: "PBKDF2", hash: "SHA-256", salt: bytes(salt), iterations: ROUNDS };
  return new Uint8Array(await crypto.subtle.deriveBits(method, secret, 256)).toBase64();
}
