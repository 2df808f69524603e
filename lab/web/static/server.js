// Requests to the server. One that gets no answer is repeated, and a change is repeated under the same attempt key.

const FIRST_DELAY = 200;
const LONGEST_DELAY = 2000;
const attempts = new Map(); // the key of each change that has no receipt yet

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export class Refusal extends Error {
  constructor(status, { code, message }) {
    super(message);
    Object.assign(this, { status, code });
  }
}

/** A tab keeps the token that it was opened with. A new tab gets the one that `shareToken` left. */
const token = () => sessionStorage.token ?? localStorage.token ?? "";
export const useToken = (value) => (sessionStorage.token = value);
export const shareToken = () => (localStorage.token = token());

export function withQuery(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  const text = new URLSearchParams(pairs.filter(([, value]) => value != null && value !== "")).toString();
  return text ? `${path}?${text}` : path;
}

async function exchange(path, { query, signal, body, retryQuery = query }) {
  const headers = { Authorization: `Bearer ${token()}` };
  if (body) headers["Content-Type"] = typeof body === "string" ? "application/json" : "application/octet-stream";
  const notice = document.getElementById("offline");
  for (let delay = FIRST_DELAY; ; delay = Math.min(2 * delay, LONGEST_DELAY)) {
    const request = new Request(withQuery(`/api${path}`, query), {
      method: body ? "POST" : "GET",
      headers,
      body,
      signal,
    });
    try {
      const response = await fetch(request);
      const content = await response.blob();
      notice.hidden = true;
      return [response, content];
    } catch {
      signal?.throwIfAborted();
      notice.hidden = false;
      query = retryQuery;
      await sleep(delay);
    }
  }
}

async function send(path, options) {
  const [response, content] = await exchange(path, options);
  if (response.ok) return content;
  const unexplained = { message: `The server answered ${response.status}.` };
  const { error } = content.type.includes("json") ? JSON.parse(await content.text()) : {};
  throw new Refusal(response.status, error ?? unexplained);
}

const json = async (path, options) => JSON.parse(await (await send(path, options)).text());

export const get = (path, query, signal) => json(path, { query, signal });

/** A POST that stores nothing. */
export const ask = (path, body, signal) => json(path, { body: JSON.stringify(body), signal });

export async function change(path, body, query) {
  const identity = path + JSON.stringify(body);
  if (!attempts.has(identity)) attempts.set(identity, crypto.getRandomValues(new Uint32Array(4)).join("-"));
  const receipt = await json(path, { query, body: JSON.stringify({ ...body, attempt_key: attempts.get(identity) }) });
  attempts.delete(identity);
  return receipt;
}

/** It needs no key: a game that is already stored is not stored again. */
export const upload = async (path, file) => json(path, { query: { name: file.name }, body: await file.arrayBuffer() });

export function save(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

export const download = async (name, path, query) => save(name, await send(path, { query }));

const ENDED = ["completed", "truncated", "stopped", "failed"];
export const hasEnded = (record) => ENDED.includes(record.status);

/** Calls `update` with each new state of a match or tournament until it ends, at most once in `pace` milliseconds. */
export async function watch(path, query, { current, update, pace, signal }) {
  while (!hasEnded(current())) {
    // A browser has few connections to share among its tabs, so a hidden one holds none.
    if (document.hidden) await new Promise((resolve) => addEventListener("visibilitychange", resolve, { once: true }));
    const rest = sleep(pace);
    // A run that died with the server keeps its revision, so after a lost connection there is no change to wait for.
    update(await json(path, { query: { ...query, after: current().revision }, retryQuery: query, signal }));
    await rest;
  }
}
