import { statementButton, tableLink } from "../../shell/links.js";
import { whole } from "../../text/figures.js";
import { html } from "../../view/dom.js";
import { badge, card, named } from "../../view/parts.js";

/** @import {Concern} from "./health.js" */

const FIRST_SHOWN = 3;
const MOST_SHOWN = 100;

/**
 * @param {string} title
 * @param {Concern[]} concerns
 * @param {number} [total] if there are more than these
 * @returns {HTMLElement | false}
 */
export function concernsCard(title, concerns, total = concerns.length) {
  const [first, more] = [concerns.slice(0, FIRST_SHOWN), concerns.slice(FIRST_SHOWN, MOST_SHOWN)];
  const unlisted = total - first.length - more.length;
  return (
    total > 0 &&
    card(
      title,
      whole(total),
      html("ul", "concerns", first.map(item)),
      more.length > 0 &&
        html(
          "details",
          "",
          html("summary", "", `${whole(total - first.length)} more`),
          html(
            "ul",
            "concerns",
            more.map(item),
            unlisted > 0 && html("li", "muted", `The system tables list the other ${whole(unlisted)}.`),
          ),
        ),
    )
  );
}

/**
 * @param {Concern} concern
 * @returns {HTMLElement}
 */
function item({ state, subject, table, message, remedy, statement }) {
  return html(
    "li",
    "",
    html(
      "div",
      "line",
      badge(state),
      html("strong", "name", table ? tableLink(table) : named(subject)),
      statement && statementButton(...statement),
    ),
    html("p", "", message),
    remedy && html("p", "muted", remedy),
  );
}
