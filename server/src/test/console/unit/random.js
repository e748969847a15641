/**
 * @param {number} seed
 * @returns {(below: number) => number} the same whole numbers in every run
 */
export function seeded(seed) {
  let state = seed;
  return (below) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % below;
  };
}

const PIECES = [
  "'",
  '"',
  "\\",
  "$$",
  "--",
  "/*",
  "*/",
  ";",
  "\n",
  " ",
  "a",
  "E",
  "1",
  ".",
  "[",
  "]",
  "{",
  "}",
  "`",
  "é",
  "😀",
  "//",
  '"rows":',
];

/**
 * @param {number} count
 * @returns {string[]} made of what quotes and ends things
 */
export function seededTexts(count) {
  const next = seeded(1);
  return Array.from({ length: count }, () =>
    Array.from({ length: 1 + next(8) }, () => PIECES[next(PIECES.length)]).join(""),
  );
}
