// Pyodide rejects a classic worker, since it would have to import its parts. Here they are bundled.
// It knows one by `importScripts`, so this runs before Pyodide's own code.
Object.assign(globalThis, { importScripts: undefined });
