// Calls to the gateway's public API, with the key if there is one.

const KEY_ITEM = "spyweb-key";

export const hasKey = () => localStorage.getItem(KEY_ITEM) !== null;
export const saveKey = (key) => localStorage.setItem(KEY_ITEM, key);
export const forgetKey = () => localStorage.removeItem(KEY_ITEM);

/** Raises "unauthorized" for each call that the gateway turns away. */
export const gateway = new EventTarget();

/** `status` is 0 when nothing answered; `reply` is the JSON of the refusal, if it had any. */
export class ApiError extends Error {
  constructor(message, status, reply = {}) {
    super(message);
    Object.assign(this, { status, reply });
  }
}

export const jobPath = (id, rest = "") => `/api/jobs/${encodeURIComponent(id)}${rest}`;

/** Leaves out what is blank, and repeats a name for each value of a list. */
export function withQuery(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  const text = String(new URLSearchParams(pairs.filter(([, value]) => (value ?? "") !== "")));
  return text ? `${path}?${text}` : path;
}

function headersFor(body) {
  // A header holds bytes, so a key with other letters is sent as its UTF-8.
  const key = new TextEncoder().encode(localStorage.getItem(KEY_ITEM) ?? "");
  const headers = { "X-SpyWeb-Key": String.fromCharCode(...key) };
  return body === undefined ? headers : { ...headers, "Content-Type": "application/json" };
}

/** The `Response` of a call that went well. */
export async function request(method, path, { body, signal } = {}) {
  const options = { method, signal, headers: headersFor(body), body: JSON.stringify(body) };
  const response = await fetch(path, options).catch((error) => {
    throw error.name === "AbortError" ? error : new ApiError("SpyWeb is not answering.", 0);
  });
  if (response.ok) return response;
  if (response.status === 401) gateway.dispatchEvent(new Event("unauthorized"));
  const reply = await response.json().catch(() => ({}));
  throw new ApiError(reply.error ?? `The gateway answered ${response.status}.`, response.status, reply);
}

async function json(method, path, options) {
  const text = await (await request(method, path, options)).text();
  return text ? JSON.parse(text) : null;
}

export const get = (path, query, signal) => json("GET", withQuery(path, query), { signal });
export const post = (path, body, signal) => json("POST", path, { body, signal });
export const send = (method, path, body) => json(method, path, { body });
