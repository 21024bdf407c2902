// Calls the server. The login is kept by origin, not in a cookie, which every other port of this host would be sent.

const SLOT = "mannerly.login";

export const isLoggedIn = () => SLOT in localStorage;

/** Throws if the key may not moderate. */
export async function logIn(key) {
  await api("v1/me", { key });
  localStorage.setItem(SLOT, key);
  dispatchEvent(new Event("login-changed"));
}

export function logOut() {
  localStorage.removeItem(SLOT);
  dispatchEvent(new Event("login-changed"));
}

/** `path` is like "v1/cases". Throws an Error with the server's message and a `status`. */
export async function send(path, { query = {}, key = localStorage.getItem(SLOT), ...options } = {}) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  const headers = key ? { authorization: `Bearer ${encodeURIComponent(key)}` } : {};
  const response = await fetch(`${path}?${search}`, { headers, ...options }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The server cannot be reached.");
  });
  if (response.ok) return response;
  if (response.status === 401 && key && key === localStorage.getItem(SLOT)) logOut();
  const answer = await response.json().catch(() => ({}));
  const message = answer.error?.message ?? `The server answered with status ${response.status}.`;
  throw Object.assign(new Error(message), { status: response.status });
}

/** JSON in and out. It is a POST if there is a `body`. */
export async function api(path, { body, ...options } = {}) {
  const response = await send(path, { ...(body && { method: "POST", body: JSON.stringify(body) }), ...options });
  return response.status === 204 ? null : response.json();
}

export const communityName = (id) => (id === "api" ? "API" : `Discord server ${id}`);

/** Pairs for a select. */
export async function communities() {
  return [...new Set(["api", ...(await api("v1/communities"))])].map((id) => [id, communityName(id)]);
}
