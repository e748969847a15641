// From the rows of sys.lineage to boxes in columns.

/**
 * @typedef {{from_kind: string, from_name: string, to_kind: string, to_name: string, via: string | null}} Link
 * @typedef {{id: string, kind: string, name: string, inputs: Set<Box>, outputs: Set<Box>, column: number, row: number}} Box
 */

/** The kind of a box that stands for a source's further tables. */
export const FOLDED = "tables";

const MOST_LEAVES = 8;

/**
 * @param {Link[]} links
 * @returns {Box[]}
 */
export function boxesOf(links) {
  /** @type {Map<string, Box>} */
  const boxes = new Map();
  /** @type {(kind: string, name: string) => Box} */
  const boxOf = (kind, name) => {
    const box = boxes.get(`${kind} ${name}`) ?? newBox(kind, name);
    boxes.set(box.id, box);
    return box;
  };
  for (const { from_kind, from_name, to_kind, to_name, via } of links) {
    const [from, to] = [boxOf(from_kind, from_name), boxOf(to_kind, to_name)];
    // A reflex that writes a table is named only on the way there.
    const between = via?.startsWith("reflex ") && to_kind !== "reflex" && boxOf("reflex", via.slice("reflex ".length));
    connect(from, between || to);
    if (between) connect(between, to);
  }
  return [...boxes.values()];
}

/**
 * @param {string} kind
 * @param {string} name
 * @returns {Box}
 */
function newBox(kind, name) {
  return { id: `${kind} ${name}`, kind, name, inputs: new Set(), outputs: new Set(), column: 0, row: 0 };
}

/**
 * @param {Box} from
 * @param {Box} to
 */
function connect(from, to) {
  from.outputs.add(to);
  to.inputs.add(from);
}

/**
 * @param {Box[]} starts
 * @returns {Set<Box>} with all that they come from, and all that comes from them
 */
export function related(starts) {
  const [before, after] = [new Set(starts), new Set(starts)];
  // A set's iterator also visits what is added meanwhile.
  for (const box of before) for (const input of box.inputs) before.add(input);
  for (const box of after) for (const output of box.outputs) after.add(output);
  return new Set([...before, ...after]);
}

/**
 * @param {Box[]} boxes
 * @param {Box | undefined} kept is never folded
 * @returns {Box[]} in which one box stands for most of a source's tables that feed nothing
 */
export function folded(boxes, kept) {
  const shown = new Set(boxes);
  for (const source of boxes.filter((box) => box.kind === "source")) {
    const leaves = [...source.outputs].filter((box) => shown.has(box) && box.outputs.size === 0 && box !== kept);
    if (leaves.length <= MOST_LEAVES + 1) continue;
    for (const leaf of leaves.slice(MOST_LEAVES)) shown.delete(leaf);
    shown.add({
      ...newBox(FOLDED, `${(leaves.length - MOST_LEAVES).toLocaleString("en-US")} more`),
      id: `more of ${source.id}`,
      inputs: new Set([source]),
    });
  }
  return [...shown];
}

/**
 * Puts each box to the right of its inputs, and as nearly level with them as there is room. Of a circle, one link goes back.
 * @param {Box[]} boxes
 */
export function arrange(boxes) {
  const [waiting, placed] = [new Set(boxes), new Set()];
  /** @param {Box} box */
  function findColumn(box) {
    if (!waiting.delete(box)) return;
    box.inputs.forEach(findColumn);
    box.column = Math.max(-1, ...[...box.inputs].filter((input) => placed.has(input)).map((input) => input.column)) + 1;
    placed.add(box);
  }
  boxes.forEach(findColumn);

  // A tree's leaves take a row each, and every other box the row of its first branch. So no link along a branch passes behind a box.
  /** @type {(box: Box) => Box | undefined} */
  const parentOf = (box) => [...box.inputs].find((input) => placed.has(input) && input.column === box.column - 1);
  /** @type {Map<Box | undefined, Box[]>} */
  const branches = new Map();
  for (const box of boxes) branches.set(parentOf(box), [...(branches.get(parentOf(box)) ?? []), box]);
  let rows = 0;
  /** @param {Box} box */
  function findRow(box) {
    const own = (branches.get(box) ?? []).toSorted(
      (one, other) => Number(other.outputs.size > 0) - Number(one.outputs.size > 0),
    );
    box.row = rows;
    if (own.length === 0) rows++;
    own.forEach(findRow);
  }
  branches.get(undefined)?.forEach(findRow);
}
