import { deepEqual, equal } from "node:assert/strict";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

/** @import {Locator, Page} from "playwright-core" */

/**
 * @param {string} name
 * @returns {string}
 */
export function given(name) {
  const value = process.env[`CONSOLE_${name}`];
  if (!value) throw new Error(`CONSOLE_${name} is not set. ConsoleIT runs these tests.`);
  return value;
}

export const SERVER = given("SERVER");
/** For a workspace that the tests have to themselves. */
export const ADMIN = given("TOKEN");

/** It would run, or end a string or an address, wherever it was taken for anything but text. */
export const HOSTILE = `<img src=x onerror=alert(1)>"';--/%#`;
export const HOSTILE_SQL = `"<img src=x onerror=alert(1)>""';--/%#"`;
export const HOSTILE_VALUE = `'<img src=x onerror=alert(1)>"'';--/%#'`;

const browser = await chromium.connectOverCDP(given("BROWSER"));
after(() => browser.close());

/**
 * @param {string} query
 * @returns {Promise<{rows: unknown[][], as_of: string}>} the administrator's answer, without the console
 */
export async function sql(query) {
  const response = await fetch(`${SERVER}/v1/sql`, {
    method: "POST",
    headers: { Authorization: `Bearer ${ADMIN}` },
    body: JSON.stringify({ query }),
  });
  const text = await response.text();
  equal(response.status, 200, text);
  return JSON.parse(text);
}

/**
 * A test in a tab of its own. It also fails if a script does, if the page's policy is broken, or if anything else is asked for than the server.
 * @param {string} name
 * @param {(page: Page) => Promise<void>} steps
 */
export function browserTest(name, steps) {
  void test(name, async () => {
    const context = await browser.newContext({ viewport: { width: 1280, height: 800 } });
    context.setDefaultTimeout(Number(given("PATIENCE_MILLIS")));
    /** @type {string[]} */
    const faults = [];
    context.on("weberror", (error) => faults.push(String(error.error().stack)));
    context.on("dialog", (dialog) => faults.push(`A dialog: ${dialog.message()}`));
    context.on("console", (line) => /Content Security|Trusted/i.test(line.text()) && faults.push(line.text()));
    context.on("request", (request) => {
      const url = request.url();
      if (!url.startsWith(`${SERVER}/`) || url.endsWith("/x") || url.includes(ADMIN.slice(0, 20))) faults.push(url);
    });
    const page = await context.newPage();
    try {
      await steps(page);
      deepEqual(faults, []);
    } catch (error) {
      throw new Error(
        `${error instanceof Error ? error.stack : error}\n${faults}\nThe page said: ${(await page.locator("body").innerText()).slice(0, 3000)}`,
      );
    } finally {
      await context.close();
    }
  });
}

/**
 * @param {Page} page
 * @param {string} path after "#/"
 * @param {string} [token]
 */
export async function signIn(page, path, token = ADMIN) {
  await page.goto(`${SERVER}/#/${path}`);
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
  await page.getByRole("navigation").waitFor();
}

/**
 * @param {Page} page
 * @param {string} title
 * @returns {Locator}
 */
export function card(page, title) {
  return page.getByRole("region", { name: title, exact: true });
}

/**
 * Waits until one of the elements has each of the texts.
 * @param {Locator} place
 * @param {(string | RegExp)[]} texts
 */
export async function shows(place, ...texts) {
  await texts
    .reduce((found, hasText) => found.filter({ hasText }), place)
    .first()
    .waitFor();
}

/**
 * @param {Page} page
 * @param {boolean} hidden as when another tab is in front, which never happens to a headless one
 */
export async function setHidden(page, hidden) {
  await page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, hidden);
}
