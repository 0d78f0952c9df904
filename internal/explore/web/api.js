import { saveFile } from "./dom.js";
/** @import { Download, Opened } from "./types.js" */

/** @param {string} base64 */
function bytesOf(base64) {
  const text = atob(base64), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** Reads the server's JSON, in which long arrays are packed. @param {string} text */
function parse(text) {
  return JSON.parse(text, (_, value) => {
    if (typeof value?.f64 === "string") return new Float64Array(bytesOf(value.f64).buffer);
    return typeof value?.i32 === "string" ? new Int32Array(bytesOf(value.i32).buffer) : value;
  });
}

/** Reads the answers that are built into a report. @param {string} base64 */
export async function unpack(base64) {
  return parse(await new Response(new Blob([bytesOf(base64)]).stream().pipeThrough(new DecompressionStream("gzip"))).text());
}

/** @param {unknown} error */
export const isAbort = (error) => error instanceof DOMException && error.name === "AbortError";

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {string} path @param {BodyInit} body @param {AbortSignal} [signal] */
async function post(path, body, signal) {
  const response = await fetch(`api/${path}`, { method: "POST", body, signal }).catch((error) => {
    throw isAbort(error) ? error : new Error("The explorer does not answer. Is plica explore still running?");
  });
  if (response.ok) return response;
  const text = await response.text();
  throw new Error(response.headers.get("Content-Type") === "application/json" ? parse(text).error : text);
}

/** Aborting the signal cancels the server's work too.
 * @param {string} path @param {object} request @param {AbortSignal} [signal] @returns {Promise<unknown>} */
export async function call(path, request, signal) {
  const text = await (await post(path, JSON.stringify(request), signal)).text();
  signal?.throwIfAborted();
  return parse(text);
}

/** @param {File} file @param {[string, string][]} flags @returns {Promise<Opened>} */
export async function upload(file, flags) {
  return parse(await (await post(`upload?${new URLSearchParams([...flags, ["name", file.name]])}`, file)).text());
}

/** @param {Download} file */
export const saveDownload = (file) => saveFile(file.name, new Blob([bytesOf(file.data)]));

/**
 * Runs work one call at a time, and once more if it was asked for meanwhile. A call that has taken
 * long is aborted for the newer one, and a quick one is let finish so that a drag keeps drawing.
 * @param {(signal: AbortSignal) => Promise<void>} work
 */
export function coalesced(work) {
  const patience = 300;
  let controller = new AbortController(), began = 0, again = false, timer = 0;
  /** @type {Promise<void> | null} */
  let running = null;
  async function drain() {
    try {
      while (again) {
        clearTimeout(timer);
        [again, controller, began] = [false, new AbortController(), performance.now()];
        await work(controller.signal);
      }
    } finally {
      running = null;
    }
  }
  return {
    ask() {
      clearTimeout(timer);
      if (running) timer = setTimeout(() => again && controller.abort(), began + patience - performance.now());
      again = true;
      running ??= drain();
      return running;
    },
    cancel() {
      again = false;
      controller.abort();
    },
  };
}
