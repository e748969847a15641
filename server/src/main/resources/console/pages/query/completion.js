// What can stand at the caret.

import { kqlName, sqlName } from "../../text/quoting.js";
import { matching } from "../../text/search.js";
import { tokenize } from "../../text/tokens.js";

/** @import {Language, Token} from "../../text/tokens.js" */

/**
 * @typedef {object} Word
 * @property {string} name as it is shown and looked for
 * @property {string} text as it is written
 * @property {string} kind
 */

const MOST_OFFERED = 50;

export const SQL_KEYWORDS =
  `SELECT FROM WHERE GROUP BY ORDER HAVING QUALIFY LIMIT OFFSET JOIN LEFT RIGHT FULL INNER CROSS SEMI ANTI ON USING AS OF
  WITH RECURSIVE UNION EXCEPT INTERSECT ALL DISTINCT AND OR NOT IN IS NULL TRUE FALSE LIKE ILIKE BETWEEN EXISTS CASE WHEN THEN ELSE END
  CAST OVER PARTITION FILTER ASC DESC INTERVAL TIMESTAMPTZ FOR SYSTEM_TIME VALUES INSERT UPSERT INTO UPDATE SET DELETE TRUNCATE ERASE
  CREATE ALTER DROP IF TABLE TABLES SCHEMA SOURCE STREAM STREAMING MATERIALIZED VIEW FUNCTION REFLEX SINK USER ROLE MASK GRANT REVOKE TO
  PRIMARY KEY EXPLAIN ANALYZE DESCRIBE SHOW USE RESET SYNC RESYNC VERIFY CHECK REFRESH PAUSE RESUME TIERING`.split(
    /\s+/,
  );

/**
 * @param {string[]} parts of a name, such as a schema and a table
 * @param {string} kind
 * @param {Language} language
 * @returns {Word}
 */
export function nameWord(parts, kind, language) {
  return { name: parts.join("."), text: parts.map(language === "kql" ? kqlName : sqlName).join("."), kind };
}

/**
 * @param {Token} token
 * @returns {string} without its quotes
 */
function bare({ kind, text }) {
  if (kind !== "name") return text;
  return text.startsWith("[")
    ? text.slice(2, -2).replace(/\\(.)/g, "$1")
    : text.replace(/^"|"$/g, "").replaceAll('""', '"');
}

/**
 * @param {Token | undefined} token
 * @returns {token is Token}
 */
function isName(token) {
  return token?.kind === "word" || token?.kind === "name";
}

/**
 * @param {string} text
 * @param {Language} language
 * @returns {Set<string>} each name in it, and each pair with a dot between, in lower case and without a tier's suffix
 */
export function namesIn(text, language) {
  const tokens = tokenize(text, language);
  const names = tokens.flatMap((token, index) => {
    const before = tokens[index - 2];
    return isName(token)
      ? [tokens[index - 1]?.text === "." && isName(before) ? `${bare(before)}.${bare(token)}` : bare(token)]
      : [];
  });
  return new Set(names.map((name) => name.toLowerCase().replace(/\$(history|changes|warm|cold)$/, "")));
}

/**
 * @param {string} before the text up to the caret
 * @param {Language} language
 * @param {{tables: Word[], columns: Word[], others: Word[]}} known
 * @returns {{from: number, typed: string, words: Word[]}} the words would replace what is from there to the caret
 */
export function complete(before, language, { tables, columns, others }) {
  const tokens = tokenize(before, language);
  if (["string", "comment", "number"].includes(tokens.at(-1)?.kind ?? ""))
    return { from: before.length, typed: "", words: [] };
  const last = isName(tokens.at(-1)) ? tokens.pop() : undefined;
  const [from, typed] = last ? [last.start, bare(last)] : [before.length, ""];
  const qualifier = tokens.at(-2);
  if (tokens.at(-1)?.text === "." && isName(qualifier)) {
    const whole = `${bare(qualifier)}.${typed}`;
    const inSchema = tables.filter(({ name }) => name.toLowerCase().startsWith(`${bare(qualifier).toLowerCase()}.`));
    return inSchema.length > 0
      ? { from: qualifier.start, typed: whole, words: matching(inSchema, whole).slice(0, MOST_OFFERED) }
      : { from, typed: whole, words: matching(columns, typed).slice(0, MOST_OFFERED) };
  }
  const previous = tokens.findLast((token) => token.kind !== "space")?.text ?? (language === "kql" ? "from" : "");
  const tableIsDue = /^(from|join|into|table|describe)$/i.test(previous);
  const operators = previous === "|" ? others.filter(({ kind }) => kind === "operator") : [];
  const candidates = operators.length > 0 ? operators : tableIsDue ? tables : [...columns, ...others, ...tables];
  return { from, typed, words: matching(candidates, typed).slice(0, MOST_OFFERED) };
}
