// Pyodide with the kit in it. This is one classic script that starts from bytes that it is handed,
// so it also runs where there is no network and no origin.
//
// In: {id, name, args}, where the name is "start" or a function of browser.py.
// Out: {id, reply}, the JSON of {value or error, messages}; {file: {path, text}}; {missing}; or {crash}.

import "./unclassic.js";
import { loadPyodide } from "pyodide";
// @ts-expect-error It has no types.
import createPyodideModule from "pyodide/pyodide.asm.mjs";

const HERE = "https://python.invalid/"; // Pyodide wants an address. Nothing is fetched from it.
const PATIENCE = 120_000; // milliseconds, for a download during an import

/** @type {(name: string, args: string) => string} */
let call;

/** @param {any} error */
function crash(error) {
  console.error(error);
  const said = String(error?.message ?? error).trim();
  postMessage({ crash: said.split("\n").at(-1) || "It gave no reason." });
}

/**
 * @param {any} settings
 * @param {import("./download.js").Bytes} bytes
 * @param {string} [site]  the address of a page
 */
async function start(settings, bytes, site) {
  const pyodide = await load(settings.lock, bytes);
  const home = pyodide.runPython("import site; site.getsitepackages()[0]");

  /**
   * See archives.pack. Python is not involved, so this also works while a DAG file is read.
   * @param {Uint8Array} archive
   */
  function unpack(archive) {
    let at = archive.indexOf(10) + 1;
    const sizes = JSON.parse(new TextDecoder().decode(archive.subarray(0, at)));
    const folders = new Set(Object.keys(sizes).map((name) => name.replace(/\/?[^/]*$/, "")));
    for (const folder of folders) pyodide.FS.mkdirTree(`${home}/${folder}`);
    for (const [name, size] of Object.entries(sizes)) {
      pyodide.FS.writeFile(`${home}/${name}`, archive.subarray(at, at + size));
      at += size;
    }
  }

  unpack(new Uint8Array(bytes.packages));
  const page = {
    /** @type {(path: string, text: string) => void} */
    keep: (path, text) => postMessage({ file: { path, text } }),
    /** @type {(name: string) => ArrayBuffer | undefined} */
    handed: (name) => bytes[name],
    /** @type {(address: string, fresh: boolean) => ArrayBuffer | undefined} */
    fetch: (address, fresh) => fetchNow(address, site, fresh),
    /** @param {string} name  of a package that could not be downloaded */
    missing: (name) => postMessage({ missing: name }),
    /** @type {(archive: any) => void} */
    unpack: (archive) => unpack(archive.toJs()),
  };
  pyodide.runPython("import gc; gc.disable()"); // browser.start turns it on again
  const browser = pyodide.pyimport("airtime.site.browser");
  browser.start(JSON.stringify(settings), page);
  call = browser.call;
  return "{}";
}

/**
 * Pyodide fetches its own parts, and waits for ever if one fails. So it is served from memory.
 * @param {any} lockFileContents
 * @param {import("./download.js").Bytes} bytes
 */
async function load(lockFileContents, bytes) {
  const { fetch } = globalThis;
  globalThis.fetch = async (address) =>
    new Response(String(address).endsWith(".zip") ? bytes.stdlib : null);
  WebAssembly.instantiateStreaming = (_, imports) => {
    const made = WebAssembly.instantiate(bytes.wasm, imports);
    made.catch(crash);
    return made;
  };
  try {
    const env = { MPLBACKEND: "agg", PYTHONDONTWRITEBYTECODE: "1" };
    return await loadPyodide({ indexURL: HERE, createPyodideModule, lockFileContents, env });
  } finally {
    globalThis.fetch = fetch;
  }
}

/**
 * An import cannot await, so this request blocks.
 * @param {string} address
 * @param {string | undefined} site
 * @param {boolean} fresh  past the browser's cache
 */
function fetchNow(address, site, fresh) {
  try {
    const request = new XMLHttpRequest();
    request.open("GET", new URL(address, site), false);
    if (fresh) request.setRequestHeader("Cache-Control", "no-cache");
    request.responseType = "arraybuffer";
    request.timeout = PATIENCE;
    request.send();
    return request.status === 200 ? request.response : undefined;
  } catch {
    return undefined;
  }
}

// browser.call catches every error of Python's. So whatever is thrown here has ended Pyodide.
addEventListener("message", async ({ data: { id, name, args } }) => {
  try {
    const [settings, bytes, site] = args;
    const reply =
      name === "start" ? await start(settings, bytes, site) : call(name, JSON.stringify(args));
    postMessage({ id, reply });
  } catch (error) {
    crash(error);
  }
});
