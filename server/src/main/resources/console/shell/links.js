// The console's addresses. No statement is ever part of one: it could hold a password, or come from a stranger.

import { fullName } from "../text/quoting.js";
import { html } from "../view/dom.js";
import { button } from "../view/parts.js";

/** @import {TableName} from "../text/quoting.js" */

/** The pages that the frame lists, and the key that follows "g" to go there. */
export const PAGES = [
  { path: "", title: "Overview", key: "o" },
  { path: "query", title: "Query", key: "q" },
  { path: "lineage", title: "Lineage", key: "l" },
  { path: "jobs", title: "Jobs", key: "j" },
  { path: "new-source", title: "Add a source", key: "s" },
];

/**
 * @param {string[]} parts
 * @returns {string}
 */
export function address(...parts) {
  return `#/${parts.map(encodeURIComponent).join("/")}`;
}

/** @returns {string[] | undefined} the parts of the present address, if it is well formed */
export function addressParts() {
  try {
    return location.hash.slice(2).split("/").map(decodeURIComponent);
  } catch {
    return undefined;
  }
}

/**
 * @param {TableName} table
 * @returns {string}
 */
export function tableAddress(table) {
  return address("table", table.schema_name, table.table_name);
}

/**
 * @param {TableName} table
 * @returns {HTMLElement}
 */
export function tableLink(table) {
  const attributes = { class: "name", dir: "ltr", href: tableAddress(table), title: fullName(table) };
  return html("a", attributes, html("span", "muted", `${table.schema_name}.`), table.table_name);
}

/** @type {string | undefined} */
let offered;

/**
 * @param {string} label
 * @param {string} sql
 * @returns {HTMLElement} a button that puts the statement into the editor, for its user to run
 */
export function statementButton(label, sql) {
  const offer = () => {
    offered = sql;
    location.hash = address("query");
  };
  return button(label, offer, { class: "small", title: sql });
}

/** @returns {string | undefined} */
export function takeOfferedStatement() {
  const sql = offered;
  offered = undefined;
  return sql;
}
