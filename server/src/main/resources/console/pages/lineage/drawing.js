import { html, svg } from "../../view/dom.js";
import { button, named } from "../../view/parts.js";
import { related } from "./graph.js";

/** @import {Box} from "./graph.js" */

const WIDTH = 184;
const HEIGHT = 44;
const COLUMN = WIDTH + 48;
const ROW = HEIGHT + 12;

/**
 * @param {Box[]} boxes arranged
 * @param {Box | undefined} chosen
 * @param {(box: Box) => void} choose
 * @returns {HTMLElement}
 */
export function drawing(boxes, chosen, choose) {
  const shown = new Set(boxes);
  const lit = chosen ? related([chosen]) : shown;
  const width = Math.max(...boxes.map((box) => box.column)) * COLUMN + WIDTH;
  const height = Math.max(...boxes.map((box) => box.row)) * ROW + HEIGHT;
  const links = boxes.flatMap((to) =>
    [...to.inputs]
      .filter((from) => shown.has(from))
      .map((from) =>
        svg("path", { class: chosen && lit.has(from) && lit.has(to) ? "lit" : undefined, d: curve(from, to) }),
      ),
  );
  const buttons = boxes
    .toSorted((one, other) => one.row - other.row || one.column - other.column)
    .map((box) =>
      button([html("small", "", box.kind), named(box.name)], () => choose(box), {
        class: `box ${box.kind.replace(" ", "-")} ${lit.has(box) ? "" : "faint"}`,
        "aria-pressed": String(box === chosen),
        "data-key": box.id,
        css: {
          left: `${box.column * COLUMN}px`,
          top: `${box.row * ROW}px`,
          width: `${WIDTH}px`,
          height: `${HEIGHT}px`,
        },
      }),
    );
  const canvas = html(
    "div",
    { css: { width: `${width}px`, height: `${height}px` } },
    svg("svg", { width, height, "aria-hidden": "true" }, links),
    buttons,
  );
  return html("div", "graph", canvas);
}

/**
 * @param {Box} from
 * @param {Box} to
 * @returns {string} a path that ends in an arrow's head
 */
function curve(from, to) {
  const [x1, y1] = [from.column * COLUMN + WIDTH, from.row * ROW + HEIGHT / 2];
  const [x2, y2] = [to.column * COLUMN - 2, to.row * ROW + HEIGHT / 2];
  const bend = (COLUMN - WIDTH) / 2;
  return `M${x1} ${y1}C${x1 + bend} ${y1} ${x2 - bend - 6} ${y2} ${x2 - 6} ${y2}H${x2}m-5 -4l5 4l-5 4`;
}
