// Finds what a result has to draw.

import { millisOf } from "../../text/figures.js";
import { isNumeric, isTime, valueText } from "../../text/values.js";

/** @import {Result, Value} from "../../server/results.js" */

/**
 * @typedef {{name: string, values: (number | null)[]}} Series
 * @typedef {{kind: "times" | "numbers", xs: number[], series: Series[], left: string}} Lines
 * @typedef {{kind: "bars", labels: string[], series: Series[], left: string}} Bars `left` says what is not drawn, if anything
 */

const MOST_SERIES = 8;
const MOST_BARS = 40;
const MOST_POINTS = 5000;

/**
 * @param {Value | undefined} value
 * @returns {number | null}
 */
function finite(value) {
  return value !== null && Number.isFinite(Number(value)) ? Number(value) : null;
}

/**
 * Numbers are drawn over the first time column, with a line for each value of the other columns. Without one, they are bars
 * by those other columns, or else lines over the first number.
 * @param {Pick<Result, "columns" | "rows">} result
 * @returns {Lines | Bars | undefined}
 */
export function seriesOf({ columns, rows }) {
  const indexed = columns.map((column, index) => ({ ...column, index }));
  const numbers = indexed.filter(isNumeric);
  const others = indexed.filter((column) => !isNumeric(column) && !isTime(column));
  const time = indexed.find(
    (column) =>
      isTime(column) && (others.length === 0 || rows.some((row) => row[column.index] !== rows[0]?.[column.index])),
  );
  const axis = time ?? (others.length === 0 && numbers.length > 1 && rows.length > 1 ? numbers.shift() : undefined);
  if (numbers.length === 0 || rows.length === 0) return undefined;
  /** @param {Value[]} row */
  const labelOf = (row) => others.map(({ index }) => valueText(row[index])).join(", ");

  if (!axis) {
    const shown = rows.slice(0, MOST_BARS);
    const series = numbers
      .slice(0, MOST_SERIES)
      .map(({ name, index }) => ({ name, values: shown.map((row) => finite(row[index])) }));
    return {
      kind: "bars",
      labels: shown.map((row, index) => labelOf(row) || `${index + 1}`),
      series,
      left: leftOut([rows.length, MOST_BARS, "rows"], [numbers.length, MOST_SERIES, "columns"]),
    };
  }

  /** @type {Map<string, Map<number, number | null>>} */
  const points = new Map();
  let repeats = 0;
  for (const row of rows) {
    const x = finite(time ? millisOf(valueText(row[axis.index])) : row[axis.index]);
    if (x === null) continue;
    for (const { name, index } of numbers) {
      const title = others.length === 0 ? name : numbers.length === 1 ? labelOf(row) : `${labelOf(row)}: ${name}`;
      const line = points.get(title) ?? new Map();
      repeats += Number(line.has(x));
      points.set(title, line.set(x, finite(row[index])));
    }
  }
  // By name, so that a line keeps its colour from one live answer to the next.
  const lines = [...points].sort(([one], [other]) => one.localeCompare(other)).slice(0, MOST_SERIES);
  const all = [...new Set(lines.flatMap(([, line]) => [...line.keys()]))].sort((one, other) => one - other);
  if (all.length === 0) return undefined;
  const xs = all.slice(0, MOST_POINTS);
  const left = [
    leftOut([points.size, MOST_SERIES, "lines"], [all.length, MOST_POINTS, "points"]),
    repeats > 0 && `Of rows with the same ${axis.name}, only the last is drawn.`,
  ];
  return {
    kind: time ? "times" : "numbers",
    xs,
    series: lines.map(([name, line]) => ({ name, values: xs.map((x) => line.get(x) ?? null) })),
    left: left.filter(Boolean).join(" "),
  };
}

/**
 * @param {[count: number, most: number, things: string][]} limits
 * @returns {string}
 */
function leftOut(...limits) {
  return limits
    .filter(([count, most]) => count > most)
    .map(([count, most, things]) => `Only the first ${most} of ${count} ${things} are drawn.`)
    .join(" ");
}
