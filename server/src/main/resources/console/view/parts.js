// The small pieces that every page is made of.

import { AWAY, Failure } from "../server/failure.js";
import { html, update } from "./dom.js";

/** @import {Content} from "./dom.js" */
/** @typedef {"good" | "busy" | "warn" | "bad" | "quiet"} Tone */

/** @type {Map<string, Tone>} */
const TONES = new Map([
  ["live", "good"],
  ["streaming", "good"],
  ["running", "good"],
  ["passed", "good"],
  ["copying", "busy"],
  ["starting", "busy"],
  ["paused", "warn"],
  ["warning", "warn"],
  ["restarting", "warn"],
  ["late", "bad"],
  ["refused", "bad"],
  ["failing", "bad"],
  ["failed", "bad"],
]);

/**
 * @param {string} state
 * @param {Tone} [tone]
 * @returns {HTMLElement}
 */
export function badge(state, tone = TONES.get(state) ?? "quiet") {
  return html("span", `badge ${tone}`, state);
}

/**
 * @param {string} tier
 * @returns {HTMLElement}
 */
export function tierLabel(tier) {
  return html("span", `tier ${tier}`, tier);
}

/**
 * @param {string | null} text a user's, which may be long or run right to left
 * @returns {HTMLElement}
 */
export function named(text) {
  return html("bdi", { class: "name", dir: "ltr", title: text ?? undefined }, text);
}

/**
 * @param {string} title
 * @param {Content} aside what stands beside the title
 * @param {Content[]} content
 * @returns {HTMLElement}
 */
export function card(title, aside, ...content) {
  const header = html("header", "", html("h2", "", title), html("div", "aside", aside));
  return html("section", { class: "card", "aria-label": title, "data-key": title }, header, ...content);
}

/**
 * @param {Content[]} content
 * @returns {HTMLElement}
 */
export function empty(...content) {
  return html("p", "empty", ...content);
}

/**
 * @param {Content} label
 * @param {() => void} click
 * @param {import("./dom.js").Attributes} [attributes]
 * @returns {HTMLButtonElement}
 */
export function button(label, click, attributes = {}) {
  return html("button", { type: "button", ...attributes, on: { click } }, label);
}

/**
 * Buttons of which one is pressed.
 * @template {string} Choice
 * @param {string} label
 * @param {[Choice, string][]} choices each with its text
 * @param {Choice} chosen
 * @param {(choice: Choice) => void} choose
 * @returns {HTMLElement}
 */
export function switcher(label, choices, chosen, choose) {
  const buttons = choices.map(([choice, text]) =>
    button(text, () => choose(choice), { "aria-pressed": String(choice === chosen) }),
  );
  return html("div", { class: "switcher", role: "group", "aria-label": label }, buttons);
}

/**
 * @param {Content} label
 * @param {HTMLElement} control
 * @param {Content} [help]
 * @returns {HTMLElement}
 */
export function field(label, control, help) {
  return html("div", "field", html("label", "", html("span", "", label), control), help && html("small", "", help));
}

/**
 * @param {import("./dom.js").Attributes} attributes
 * @returns {HTMLInputElement} for names and values, which no browser should correct or remember
 */
export function input(attributes) {
  return html("input", {
    type: "text",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    ...attributes,
  });
}

/**
 * @param {string} label
 * @param {number} share from 0 to 1
 * @param {Tone} tone
 * @returns {HTMLElement}
 */
export function meter(label, share, tone) {
  const percent = Math.max(0, Math.min(100, 100 * share));
  const attributes = {
    class: `meter ${tone}`,
    role: "meter",
    "aria-label": label,
    "aria-valuenow": Math.round(percent),
  };
  return html("span", attributes, html("span", { css: { width: `${percent}%` } }));
}

/**
 * @template Row
 * @typedef {[heading: Content, cell: (row: Row) => Content, kind?: string]} Field the kind is a class, such as "number"
 */

/**
 * @template Row
 * @param {Row[]} rows
 * @param {Field<Row>[]} fields
 * @param {string} ifEmpty
 * @param {(row: Row) => string} [keyOf]
 * @returns {HTMLElement}
 */
export function listing(rows, fields, ifEmpty, keyOf) {
  if (rows.length === 0) return empty(ifEmpty);
  const headings = fields.map(([heading, , kind]) => html("th", { scope: "col", class: kind }, heading));
  const lines = rows.map((row) =>
    html(
      "tr",
      { "data-key": keyOf?.(row) },
      fields.map(([, cell, kind]) => html("td", kind, cell(row))),
    ),
  );
  return html(
    "div",
    "scrolls",
    html("table", "listing", html("thead", "", html("tr", "", headings)), html("tbody", "", lines)),
  );
}

/**
 * @param {unknown} thrown
 * @returns {HTMLElement}
 */
export function failureNote(thrown) {
  const { code, message, hint } = Failure.of(thrown);
  return html(
    "div",
    { class: "failure", role: "alert" },
    html("p", "", html("strong", "", message), " ", html("code", "", code)),
    hint && html("p", "", hint),
  );
}

/**
 * @param {HTMLElement} place
 * @returns {(failure: Failure | undefined) => void} shows how a poll went; the frame says it if the server is away
 */
export function reportTo(place) {
  return (failure) =>
    update(place, failure && ![AWAY, "UNAUTHENTICATED"].includes(failure.code) && failureNote(failure));
}
