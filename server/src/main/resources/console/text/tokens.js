// Enough of a tokenizer to colour a query and to find its words. The server alone judges it.

/**
 * @typedef {"sql" | "kql" | "promql"} Language
 * @typedef {"space" | "comment" | "string" | "name" | "number" | "word" | "symbol"} Kind
 * @typedef {{kind: Kind, text: string, start: number}} Token
 */

const ESCAPED = String.raw`'(?:\\.|[^'\\\n])*'?|"(?:\\.|[^"\\\n])*"?`;

/** @type {Record<Language, RegExp>} */
const PATTERNS = {
  sql: pattern(
    String.raw`--[^\n]*|/\*.*?(?:\*/|$)`,
    String.raw`[eE]'(?:\\.|''|[^'\\])*'?|'(?:''|[^'])*'?|(?<tag>\$(?:[A-Za-z_]\w*)?\$).*?(?:\k<tag>|$)`,
    '"(?:""|[^"])*"?',
    String.raw`[\p{L}_][\p{L}\p{N}_$]*`,
  ),
  kql: pattern(
    String.raw`//[^\n]*`,
    `@'[^'\\n]*'?|@"[^"\\n]*"?|${ESCAPED}`,
    String.raw`\[(?:${ESCAPED})\]`,
    String.raw`(?:project|mv|make|top)-[a-z]*|[\p{L}_][\p{L}\p{N}_]*`,
  ),
  promql: pattern(String.raw`#[^\n]*`, `${ESCAPED}|\`[^\`]*\`?`, "(?!)", String.raw`[A-Za-z_][\w:]*`),
};

/** @type {Kind[]} */
const KINDS = ["space", "comment", "string", "name", "number", "word"];

/**
 * @param {string} comment
 * @param {string} string
 * @param {string} name one in quotes
 * @param {string} word
 * @returns {RegExp}
 */
function pattern(comment, string, name, word) {
  return new RegExp(
    String.raw`(?<space>\s+)|(?<comment>${comment})|(?<string>${string})|(?<name>${name})|(?<number>\d[\w.]*)|(?<word>${word})|.`,
    "gsu",
  );
}

/**
 * @param {string} text
 * @param {Language} language
 * @returns {Token[]} which together are the whole text
 */
export function tokenize(text, language) {
  return [...text.matchAll(PATTERNS[language])].map((match) => ({
    kind: KINDS.find((kind) => match.groups?.[kind] !== undefined) ?? "symbol",
    text: match[0],
    start: match.index,
  }));
}

/**
 * @param {Token} token
 * @returns {boolean}
 */
export function isSignificant({ kind }) {
  return kind !== "space" && kind !== "comment";
}
