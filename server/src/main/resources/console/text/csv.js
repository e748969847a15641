// RFC 4180, by the rules of the command line's CSV.

import { isNumeric, valueText } from "./values.js";

/** @import {Result, Value} from "../server/results.js" */

const FORMULA = /^'*(?:[\t\r]|\s*[=+@-])/;
const NEGATIVE_NUMBER = /^-\d+(?:\.\d+)?$/;
const NEEDS_QUOTES = /[",;\t\r\n]|^\s|\s$|^$/;

/**
 * @param {Pick<Result, "columns" | "rows">} result
 * @returns {string} with an apostrophe before any text that a spreadsheet would run
 */
export function csv({ columns, rows }) {
  const numeric = columns.map(isNumeric);
  const lines = [
    columns.map(({ name }) => field(name, false)),
    ...rows.map((row) => row.map((value, index) => field(value, numeric[index] ?? false))),
  ];
  return lines.map((fields) => `${fields.join(",")}\r\n`).join("");
}

/**
 * @param {Value} value
 * @param {boolean} numeric
 * @returns {string}
 */
function field(value, numeric) {
  if (value === null) return "";
  const plain = valueText(value);
  const text =
    typeof value === "string" && !numeric && FORMULA.test(plain) && !NEGATIVE_NUMBER.test(plain) ? `'${plain}` : plain;
  return NEEDS_QUOTES.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
