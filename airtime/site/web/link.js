/** A state, to and from the fragment of an address. Gzip's checksum shows any damage. */

export const PREFIX = "#share=";
const LONGEST_LINK = 60_000;
const LARGEST_STATE = 300_000; // bytes, once unpacked
export const DAMAGED =
  "It is damaged or cut off. Check that all of it was copied, or ask for a new one.";
const TOO_LARGE = "It holds more than a link may. Send the DAG as a file instead.";

/** @param {unknown} state */
export async function pack(state) {
  const json = new Blob([JSON.stringify(state)]);
  const packed = await new Response(
    json.stream().pipeThrough(new CompressionStream("gzip")),
  ).blob();
  const bytes = new Uint8Array(await packed.arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const text = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  if (json.size > LARGEST_STATE || text.length > LONGEST_LINK) throw new Error(TOO_LARGE);
  return PREFIX + text;
}

/**
 * Unpacking stops at the limit, so a small link cannot fill the memory.
 * @param {string} fragment
 * @returns {Promise<any>}
 */
export async function unpack(fragment) {
  const text = fragment.slice(PREFIX.length);
  if (text.length > LONGEST_LINK) throw new Error(TOO_LARGE);
  let size = 0;
  const limit = new TransformStream({
    transform(chunk, onward) {
      size += chunk.length;
      if (size > LARGEST_STATE) throw new Error(TOO_LARGE);
      onward.enqueue(chunk);
    },
  });
  try {
    const binary = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
    const packed = new Blob([Uint8Array.from(binary, (letter) => letter.charCodeAt(0))]).stream();
    const unpacked = packed.pipeThrough(new DecompressionStream("gzip")).pipeThrough(limit);
    return await new Response(unpacked).json();
  } catch (cause) {
    throw new Error(size > LARGEST_STATE ? TOO_LARGE : DAMAGED, { cause });
  }
}
