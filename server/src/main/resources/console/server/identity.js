import { records } from "./client.js";

/**
 * @typedef {object} Identity
 * @property {string} user_name
 * @property {string} workspace
 * @property {boolean} administrator
 * @property {boolean} may_create
 * @property {string[] | null} workspaces
 */

/** @returns {Promise<Identity | undefined>} */
export async function identify() {
  /** @type {Identity[]} */
  const rows = await records(
    "SELECT *, (SELECT list(name ORDER BY name) FROM sys.workspaces) AS workspaces FROM sys.session",
  );
  return rows[0];
}
