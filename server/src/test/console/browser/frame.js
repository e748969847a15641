import { equal, notEqual, ok } from "node:assert/strict";
import { browserTest, card, HOSTILE, SERVER, shows, signIn } from "./harness.js";

browserTest("keys reach every page, none of which is wider than a phone", async (page) => {
  await page.setViewportSize({ width: 380, height: 700 });
  await signIn(page, "jobs");
  /** @param {string} title of a card that shows when the page has loaded */
  async function fits(title) {
    await card(page, title).waitFor();
    ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), title);
  }
  await fits("Reflexes");
  for (const [key, title] of Object.entries({ l: "Graph", s: "Checks", o: "Tables" })) {
    await page.keyboard.type(`g${key}`);
    await fits(title);
  }
  await page.keyboard.type("/shop.<img");
  await shows(page.getByRole("dialog").getByRole("option", { selected: true }), `shop.${HOSTILE}`);
  await page.keyboard.press("Enter");
  await fits("Row history");
  await page.keyboard.type("?");
  await shows(page.getByRole("dialog"), "Keyboard shortcuts");
  await page.keyboard.press("Escape");
  await page.keyboard.type("gq");
  await fits("Editor");
  await page.goto(`${SERVER}/#/%`);
  await shows(page.getByRole("main"), "There is no such page");
});

browserTest("the theme follows the system until one is chosen", async (page) => {
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  await signIn(page, "query");
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  notEqual(await background(), light);
  await page.getByRole("button", { name: "Menu of admin" }).click();
  await page.getByRole("button", { name: "Theme: auto" }).click();
  await page.reload();
  await page.getByRole("navigation").waitFor();
  equal(await background(), light);
});
