// The public API, and the key that opens it.

import { currentKey, keepKey } from "./key.js";
import { EMBED } from "./view.js";
import { inPageWords } from "./wording.js";

const TIMEOUT_MS = 30_000;
const JOB_POLL_MS = 500;
const MOST_KEPT = 64;
const CHANGES_NOTHING = /^buildings\/\d+\/(whatif|advice)\b/;
// Replaced, not cleared, after a change, so that a reply which was under way then is not kept.
let newestReplies = new Map();

export const LARGEST_PAGE = 10_000;
/** A `maxAge` just short of the page's own refresh. */
export const BRIEFLY = 4000;

export const storeyKey = (storey) => storey.global_id ?? storey.name;

export const pathOfStorey = (path, storey) => `${path}/storeys/${encodeURIComponent(storeyKey(storey))}`;

export class KeyRefused extends Error {}

export const hasKey = () => Boolean(currentKey());

export function setKey(key) {
  newestReplies = new Map();
  keepKey(key);
}

/** Moves a sign-in link's key out of the address bar, where it would be copied and bookmarked. */
export function takeKeyFromLink() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (!key) return;
  setKey(key);
  if (!EMBED) history.replaceState(null, "", location.pathname + location.search);
}

/** Reuses a reply that is up to `maxAge` milliseconds old, and was asked for under the same `version`. */
export async function get(path, parameters = {}, maxAge = 0, version) {
  const url = `api/v1/${path}?${new URLSearchParams(parameters)}`;
  const replies = newestReplies;
  const kept = replies.get(url);
  const reply =
    kept && kept.version === version && performance.now() - kept.time < maxAge
      ? kept
      : { body: await readJson(url), time: performance.now(), version };
  replies.delete(url);
  if (maxAge) replies.set(url, reply);
  if (replies.size > MOST_KEPT) replies.delete(replies.keys().next().value);
  return reply.body;
}

export async function getAll(path, parameters, maxAge, version) {
  const items = [];
  for (let cursor = 0; cursor !== null;) {
    const page = await get(path, { ...parameters, limit: LARGEST_PAGE, cursor }, maxAge, version);
    items.push(...page.items);
    cursor = page.next;
  }
  return items;
}

/** Sends JSON or FormData, and gives the reply's JSON, if any. For a job it waits, and gives the job's result. */
export async function send(method, path, body, { onProgress, signal } = {}) {
  const isJson = body !== undefined && !(body instanceof FormData);
  const headers = isJson ? { "Content-Type": "application/json" } : {};
  const reply = await open(`api/v1/${path}`, signal, headers, {
    method,
    body: isJson ? JSON.stringify(body) : body,
  });
  try {
    if (reply.status === 204) return null;
    return reply.status === 202 ? await awaitJob(await reply.json(), onProgress, signal) : await reply.json();
  } finally {
    // A job changes things as it ends, and the page has gone on asking until then.
    if (!CHANGES_NOTHING.test(path)) newestReplies = new Map();
  }
}

async function awaitJob(job, onProgress, signal) {
  while (job.state === "queued" || job.state === "running") {
    onProgress?.(job.progress);
    await new Promise((resolve) => setTimeout(resolve, JOB_POLL_MS));
    job = await (signal?.aborted ? send("POST", `jobs/${job.id}/cancel`) : get(`jobs/${job.id}`));
  }
  if (job.state !== "done") throw new Error(inPageWords(job.error ?? "The job was cancelled."));
  return get(`jobs/${job.id}/result`);
}

const readJson = async (url) => (await open(url, AbortSignal.timeout(TIMEOUT_MS))).json();

/** A good reply, with its body still to be read. */
export async function open(url, signal, headers, request, key = currentKey()) {
  const reply = await fetch(url, {
    ...request,
    // Escaping leaves a real key as it is, and lets a mistyped one reach the server to be refused.
    headers: { ...headers, Authorization: `Bearer ${encodeURI(key)}` },
    signal,
  }).catch(() => {
    throw new Error("The server does not answer; check that Roomtone is running.");
  });
  if (reply.ok) return reply;
  if (reply.status === 401)
    throw new KeyRefused("That key is unknown or revoked, or its server has restarted.");
  const { detail } = await reply.json().catch(() => ({ detail: `The server answered ${reply.status}.` }));
  throw reply.status === 403 && !request ? new KeyRefused(detail) : new Error(inPageWords(detail));
}
