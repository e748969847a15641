// The geometry of charts, in a square that is stretched to fit.

export const SIDE = 1000;

/**
 * @param {number} low
 * @param {number} high
 * @param {number} steps about how many
 * @returns {number[]} round, evenly spaced values that cover the range
 */
export function ticks(low, high, steps) {
  // Each end is divided first, since their difference may be more than a double holds.
  const rough = high / steps - low / steps || Math.abs(high) / steps || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.floor(low / step);
  const count = Math.max(1, Math.ceil(high / step) - first) || 1;
  return Array.from({ length: Math.min(count, 2 * steps) + 1 }, (_, index) =>
    Number(((first + index) * step).toPrecision(15)),
  );
}

/**
 * @param {number} value
 * @param {number} from
 * @param {number} to
 * @returns {number} its place from 0 to SIDE
 */
export function place(value, from, to) {
  return from === to ? SIDE / 2 : Math.round(((value - from) / (to - from)) * SIDE * 10) / 10;
}

/**
 * @param {number[]} xs places
 * @param {(number | null)[]} ys places from the top; null breaks the line
 * @returns {{line: string, area: string}} as SVG paths, in which a point alone is a dot
 */
export function paths(xs, ys) {
  let line = "";
  let area = "";
  xs.forEach((x, index) => {
    const y = ys[index] ?? null;
    if (y === null) return;
    const begins = (ys[index - 1] ?? null) === null;
    line += begins ? `M${x} ${y}h0` : `L${x} ${y}`;
    area += `${begins ? `M${x} ${SIDE}` : ""}L${x} ${y}${(ys[index + 1] ?? null) === null ? `V${SIDE}Z` : ""}`;
  });
  return { line, area };
}
