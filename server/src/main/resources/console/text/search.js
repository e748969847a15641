/**
 * @template {{name: string}} Item
 * @param {Item[]} items
 * @param {string} typed
 * @returns {Item[]} those whose names begin with the text, then those in which a part does, then those that only hold it
 */
export function matching(items, typed) {
  const wanted = typed.trim().toLowerCase();
  /** @type {Item[][]} */
  const ranks = [[], [], []];
  for (const item of items) {
    const name = item.name.toLowerCase();
    if (name.includes(wanted)) ranks[name.startsWith(wanted) ? 0 : name.includes(`.${wanted}`) ? 1 : 2]?.push(item);
  }
  return ranks.flat();
}
