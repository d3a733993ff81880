// JupyterLite's kernel takes this file for Pyodide. It starts the real one, with the kit in it.

import createPyodideModule from "./pyodide.asm.js";
import { loadPyodide as loadCore } from "./pyodide.js";

const SITE = new URL("..", import.meta.url).pathname; // one host may have several sites
const PROGRESS = "/home/pyodide/.airtime-progress";
const page = new BroadcastChannel(`airtime trouble ${SITE}`);

export async function loadPyodide({ indexURL, stdout, stderr, airtime }) {
  try {
    const [pyodide, packages] = await Promise.all([
      loadCore({
        ...{ indexURL, stdout, stderr, createPyodideModule },
        lockFileContents: airtime.lock,
        convertNullToNone: true, // as a widget's messages mean it
      }),
      download(new URL(airtime.archive, import.meta.url)),
    ]);
    const sitePackages = pyodide.pyimport("sysconfig").get_path("purelib");
    pyodide.unpackArchive(packages, "zip", { extractDir: sitePackages });
    const keep = await restoreProgress(pyodide.FS);
    pyodide.pyimport("pyodide_kernel"); // before airtime, which gives %%dag to a running IPython
    pyodide.pyimport("airtime.site.browser").start(JSON.stringify(airtime), PROGRESS, keep);
    return pyodide;
  } catch (error) {
    page.postMessage({ starting: true, cause: error.message.trim().split("\n").at(-1) });
    throw error;
  }
}

async function download(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address} gave error ${response.status}.`);
  return response.arrayBuffer();
}

// The browser's database has each file of the progress folder: its path, and its text.
// A lesson in another tab has a Python of its own, so it is told of each new file.
// Returns the function that keeps one.
async function restoreProgress(FS) {
  function place(path, text) {
    FS.mkdirTree(`${PROGRESS}/${path}`.replace(/\/[^/]*$/, ""));
    FS.writeFile(`${PROGRESS}/${path}`, text);
  }

  const otherTabs = new BroadcastChannel(`airtime progress ${SITE}`);
  otherTabs.onmessage = ({ data }) => place(data.path, data.text);

  const opening = indexedDB.open(`airtime progress ${SITE}`, 1);
  opening.onupgradeneeded = () => opening.result.createObjectStore("files", { keyPath: "path" });
  const database = await resultOf(opening);
  const stored = await resultOf(database.transaction("files").objectStore("files").getAll());
  for (const { path, text } of stored) place(path, text);

  return (path, text) => {
    const writing = database.transaction("files", "readwrite", { durability: "strict" });
    writing.onabort = () => page.postMessage({ cause: writing.error.name });
    writing.objectStore("files").put({ path, text });
    writing.commit();
    otherTabs.postMessage({ path, text });
  };
}

function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}
