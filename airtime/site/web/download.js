// Fetches what Python is made of. Each file is gzipped by the build, whatever the host does, and
// gzip's own checksum finds one that came cut short or damaged.

/**
 * @typedef {{url: string, size: number}} Asset
 * @typedef {object} Settings  written into each page by build.py
 * @property {Record<string, Asset>} core  what Python needs to start
 * @property {Record<string, Asset>} rare  packages that are fetched when they are first imported
 * @typedef {Record<string, ArrayBuffer>} Bytes
 */

const PATIENCE = 30_000; // milliseconds with no byte from the host

export class DownloadError extends Error {
  gone = false; // the host no longer has the file, so the page is from an older build
}

/**
 * @param {Settings} settings
 * @param {(loaded: number, total: number) => void} [onProgress]
 * @param {{offline?: boolean, fresh?: boolean, signal?: AbortSignal}} [options]
 *   `offline` adds the rare packages, for a Python with no network. `fresh` goes past the cache.
 * @returns {Promise<Bytes>}
 */
export async function download(settings, onProgress, { offline, fresh, signal } = {}) {
  const assets = Object.entries({ ...settings.core, ...(offline ? settings.rare : {}) });
  const total = assets.reduce((sum, [, { size }]) => sum + size, 0);
  const ending = new AbortController();
  signal?.addEventListener("abort", () => ending.abort());
  let loaded = 0;
  let timer = 0;

  /** @param {number} count */
  function heard(count) {
    if (ending.signal.aborted) return;
    clearTimeout(timer);
    timer = setTimeout(() => ending.abort(), PATIENCE);
    loaded += count;
    onProgress?.(Math.min(loaded, total), total);
  }

  /** @param {[string, Asset]} entry */
  async function fetchOne([name, { url }]) {
    const response = await fetch(url, {
      signal: ending.signal,
      cache: fresh ? "reload" : "force-cache", // a name stands for one content, for ever
    });
    if (!response.ok || !response.body) {
      const error = new DownloadError(`The site answered with error ${response.status}.`);
      throw Object.assign(error, { gone: response.status === 404 });
    }
    const counter = new TransformStream({
      transform(chunk, next) {
        heard(chunk.length);
        next.enqueue(chunk);
      },
    });
    const content = response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
    return [name, await new Response(content).arrayBuffer()];
  }

  try {
    heard(0);
    return Object.fromEntries(await Promise.all(assets.map(fetchOne)));
  } catch (error) {
    if (error instanceof DownloadError) throw error;
    const what = ending.signal.aborted ? "stopped moving" : "was interrupted or damaged";
    throw new DownloadError(`The download ${what}. Check your connection.`);
  } finally {
    clearTimeout(timer);
    ending.abort();
  }
}
