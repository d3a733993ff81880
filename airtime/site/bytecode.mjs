// node bytecode.mjs PYODIDE FOLDER MODULE... runs bytecode.py on the two archives in FOLDER.

import { pathToFileURL } from "node:url";

const [core, folder, ...exercises] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${core}/pyodide.mjs`));
const pyodide = await loadPyodide();
pyodide.mountNodeFS("/site", folder);
try {
  pyodide.runPython(`
import shutil, sysconfig
shutil.unpack_archive("/site/packages.zip", sysconfig.get_path("purelib"))

from airtime.site import bytecode
bytecode.add_to("/site/stdlib.zip", "/site/packages.zip", ${JSON.stringify(exercises)})`);
} catch (error) {
  console.error(
    error.type == "AirtimeError" ? error.message.split("AirtimeError: ").at(-1) : error.message,
  );
  process.exitCode = 1;
}
