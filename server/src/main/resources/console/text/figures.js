// Numbers, sizes and times as people read them. Times are in UTC, as in SQL.

/** @typedef {number | string | null | undefined} Figure an integer past 2^53 comes as a string */

const NONE = "–";
const WHOLE = new Intl.NumberFormat("en-US");

const TENTHS = new Intl.NumberFormat("en-US", { maximumFractionDigits: 1 });
const PLAIN = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 4 });
const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 4 });

/** @type {[string, number][]} */
const TIME_UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1000],
];
/** @type {[string, number][]} */
const SIZE_UNITS = [
  ["TB", 2 ** 40],
  ["GB", 2 ** 30],
  ["MB", 2 ** 20],
  ["KB", 2 ** 10],
];

/**
 * @param {Figure} figure
 * @param {[string, number][]} units the largest first
 * @param {string} smallest
 * @returns {string}
 */
function scaled(figure, units, smallest) {
  if (figure === null || figure === undefined) return NONE;
  const [unit, size] = units.find(([, each]) => Number(figure) >= each) ?? [smallest, 1];
  const amount = Number(figure) / size;
  return `${TENTHS.format(amount < 100 ? amount : Math.round(amount))} ${unit}`;
}

/**
 * @param {Figure} millis
 * @returns {string}
 */
export function duration(millis) {
  return scaled(millis, TIME_UNITS, "ms");
}

/**
 * @param {Figure} count
 * @returns {string}
 */
export function bytes(count) {
  return scaled(count, SIZE_UNITS, "B");
}

/**
 * @param {Figure} figure
 * @returns {string}
 */
export function whole(figure) {
  return figure === null || figure === undefined ? NONE : WHOLE.format(BigInt(figure));
}

/**
 * @param {number} figure
 * @returns {string} short enough for an axis
 */
export function compact(figure) {
  return Math.abs(figure) >= 1e15 || (figure !== 0 && Math.abs(figure) < 1e-4)
    ? figure.toExponential(1)
    : (Math.abs(figure) < 10_000 ? PLAIN : COMPACT).format(figure);
}

/**
 * @param {number} count
 * @param {string} one
 * @param {string} [several]
 * @returns {string}
 */
export function counted(count, one, several = `${one}s`) {
  return `${whole(count)} ${count === 1 ? one : several}`;
}

/**
 * @param {string | null | undefined} time in ISO 8601
 * @param {number} [digits] of the second's fraction
 * @returns {string}
 */
export function instant(time, digits = 0) {
  const parts = /^(.+)T(\d\d:\d\d:\d\d)(?:\.(\d+))?Z?$/.exec(time ?? "");
  if (!parts) return time ?? NONE;
  return `${parts[1]} ${parts[2]}${digits ? `.${(parts[3] ?? "").padEnd(digits, "0").slice(0, digits)}` : ""}`;
}

/**
 * @param {number} millis since the epoch
 * @returns {string}
 */
export function timeOfDay(millis) {
  return new Date(millis).toISOString().slice(-13, -5);
}

/**
 * @param {string} time a date, or a date and a time; without a zone it is in UTC
 * @returns {number} NaN if it is neither
 */
export function millisOf(time) {
  const parts = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)\s*(Z|[+-]\d\d:\d\d)?)?$/.exec(time);
  return parts ? Date.parse(`${parts[1]}T${parts[2] ?? "00:00"}${parts[3] ?? "Z"}`) : Number.NaN;
}
