// What the editor remembers for as long as its tab is open. Text that may hold a password is never stored.

import { mayHoldSecret } from "../../text/quoting.js";

/** @import {Language} from "../../text/tokens.js" */

const MOST_RECENT = 20;
const LONGEST_KEPT = 20_000;

/**
 * @param {string} text
 * @returns {boolean}
 */
function mayKeep(text) {
  return text.length <= LONGEST_KEPT && !mayHoldSecret(text);
}

/** @returns {Language} */
export function lastLanguage() {
  const stored = sessionStorage.getItem("language");
  return stored === "kql" || stored === "promql" ? stored : "sql";
}

/**
 * @param {Language} language
 * @returns {string}
 */
export function draftIn(language) {
  return sessionStorage.getItem(`draft ${language}`) ?? "";
}

/**
 * @param {Language} language
 * @param {string} text
 */
export function keepDraft(language, text) {
  sessionStorage.setItem("language", language);
  sessionStorage.setItem(`draft ${language}`, mayKeep(text) ? text : "");
}

/**
 * @param {Language} language
 * @returns {string[]} the latest first
 */
export function recentIn(language) {
  return JSON.parse(sessionStorage.getItem(`recent ${language}`) ?? "[]");
}

/**
 * @param {Language} language
 * @param {string} text
 */
export function keepRecent(language, text) {
  if (text.trim() && mayKeep(text)) {
    sessionStorage.setItem(
      `recent ${language}`,
      JSON.stringify([...new Set([text, ...recentIn(language)])].slice(0, MOST_RECENT)),
    );
  }
}
