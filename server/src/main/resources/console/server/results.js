import { Failure } from "./failure.js";

/**
 * @typedef {string | number | boolean | null | object} Value
 * @typedef {{name: string, type: string}} Column
 */

/**
 * @typedef {object} Result
 * @property {Column[]} columns
 * @property {Value[][]} rows
 * @property {string | null} [tier]
 * @property {string | null} [as_of]
 * @property {Record<string, string>} [settings]
 * @property {boolean} [partial] whether the answer has more rows
 */

const MOST_CHARACTERS = 16 << 20;
const MOST_ROWS = 100_000;

/**
 * @param {Response} response
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<string>} its text as it comes; to stop early hangs up
 */
export async function* pieces(response, signal) {
  const reader = (response.body ?? new Blob([]).stream()).pipeThrough(new TextDecoderStream()).getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } catch {
    signal.throwIfAborted();
    throw new Failure(
      "BROKEN_OFF",
      "The answer broke off",
      "The query failed after its first rows, or the server went away.",
    );
  } finally {
    reader.cancel().catch(() => {});
  }
}

/**
 * Of a very large answer, only the first rows.
 * @param {Response} response
 * @param {AbortSignal} signal
 * @returns {Promise<Result>}
 */
export async function readResult(response, signal) {
  let text = "";
  try {
    for await (const piece of pieces(response, signal)) {
      text += piece;
      if (text.length > MOST_CHARACTERS) return parse(firstRows(text), true);
    }
  } catch (error) {
    // The server names a late failure before it hangs up.
    const cause = text.lastIndexOf('],"error":{');
    if (signal.aborted || cause < 0 || !text.endsWith("}}")) throw error;
    text = `{${text.slice(cause + 2)}`;
  }
  return parse(text, false);
}

/**
 * @param {string} text
 * @param {boolean} partial
 * @returns {Result}
 */
function parse(text, partial) {
  /** @type {Result & import("./failure.js").ErrorBody} */
  const result = JSON.parse(text);
  if (result.error) throw Failure.from(result);
  return { ...result, rows: result.rows.slice(0, MOST_ROWS), partial: partial || result.rows.length > MOST_ROWS };
}

/**
 * @param {string} text the beginning of a result
 * @returns {string} a result with those of its rows that are whole
 */
export function firstRows(text) {
  let depth = 0;
  let end = 0;
  let quoted = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (quoted) {
      if (character === "\\") at++;
      quoted = character !== '"';
    } else if (character === '"') {
      quoted = true;
    } else if (character === "[" || character === "{") {
      if (++depth === 2 && text.endsWith('"rows":', at)) end = at + 1;
    } else if ((character === "]" || character === "}") && --depth === 2 && character === "]") {
      end = at + 1;
    }
  }
  return `${text.slice(0, end)}]}`;
}
