// From the form's texts to a statement.

import { Failure } from "../../server/failure.js";
import { literal, sqlName } from "../../text/quoting.js";

/**
 * @typedef {object} Draft
 * @property {string} name
 * @property {"POSTGRES" | "MYSQL" | "KAFKA"} kind
 * @property {string} url
 * @property {string} user
 * @property {string} password
 * @property {string} tables one on each line
 * @property {[name: string, value: string][]} options an empty one is left out
 */

/**
 * @param {Draft} draft
 * @param {boolean} shown whether it is for people to see, and so has no password
 * @returns {string} what follows CREATE or CHECK
 */
export function sourceClause(draft, shown) {
  const url = withLogin(draft.url.trim(), draft.user, draft.password);
  const tables = draft.tables
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean)
    .map(tableName);
  const options = draft.options
    .filter(([, value]) => value.trim())
    .map(([name, value]) => `${name} = ${literal(value.trim())}`);
  return [
    `SOURCE ${sqlName(draft.name.trim())} FROM ${draft.kind} ${literal(shown ? withoutSecrets(url) : url)}`,
    ...(tables.length > 0 ? [`FOR TABLES (${tables.join(", ")})`] : []),
    ...(options.length > 0 ? [`WITH (${options.join(", ")})`] : []),
  ].join("\n  ");
}

/**
 * @param {string} line
 * @returns {string} the first dot, if there is one, ends the schema
 */
function tableName(line) {
  const dot = line.indexOf(".");
  return dot < 0 ? sqlName(line) : `${sqlName(line.slice(0, dot))}.${sqlName(line.slice(dot + 1))}`;
}

/**
 * @param {string} url
 * @param {string} user
 * @param {string} password
 * @returns {string}
 */
function withLogin(url, user, password) {
  if (!user && !password) return url;
  const parts = /^([a-z]+:\/\/)(?:([^:@/]*)@)?([^@/]*(?:\/.*)?)$/s.exec(url);
  const name = user ? encodeURIComponent(user) : parts?.[2];
  if (!parts || !name) {
    throw new Failure(
      "INVALID_OPTION",
      "The user and the password do not fit that URL",
      "Give the URL with its scheme and without a password, and name the user.",
    );
  }
  // Only a whole reference is left for the server to resolve.
  const secret = /^\$\{(env|file):[^}]+\}$/.test(password) ? password : encodeURIComponent(password);
  return `${parts[1]}${name}${password ? `:${secret}` : ""}@${parts[3]}`;
}

/**
 * @param {string} url
 * @returns {string}
 */
function withoutSecrets(url) {
  return url.replace(/^([^/]*\/\/[^:@]*):.*@/s, "$1:***@").replace(/(password=)[^&]*/gi, "$1***");
}
