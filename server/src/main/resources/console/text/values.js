/** @import {Column, Value} from "../server/results.js" */

/**
 * @param {Value | undefined} value
 * @returns {string}
 */
export function valueText(value) {
  return value === null || value === undefined
    ? "NULL"
    : typeof value === "object"
      ? JSON.stringify(value)
      : String(value);
}

/**
 * @param {Column} column
 * @returns {boolean}
 */
export function isNumeric({ type }) {
  return /^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|REAL|FLOAT|DOUBLE|DECIMAL(\([\d, ]+\))?)$/.test(type);
}

/**
 * @param {Column} column
 * @returns {boolean}
 */
export function isTime({ type }) {
  return /^(DATE|TIMESTAMP[A-Z_ ]*)$/.test(type);
}

/**
 * @param {Column} column
 * @returns {(left: Value | undefined, right: Value | undefined) => number} ascending, with NULL last
 */
export function comparator(column) {
  const numeric = isNumeric(column);
  // Without its Z, a time with a fraction sorts after the whole second.
  const ending = isTime(column) ? /Z$/ : /$^/;
  return (left, right) => {
    if (left === null || right === null) return Number(left === null) - Number(right === null);
    if (numeric && Number(left) !== Number(right)) return Number(left) - Number(right);
    const [one, other] = [valueText(left).replace(ending, ""), valueText(right).replace(ending, "")];
    // Digits that no double tells apart still sort as text.
    return (one < other ? -1 : Number(one > other)) * (numeric && Number(left) < 0 ? -1 : 1);
  };
}
