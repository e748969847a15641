import { equal, match, ok } from "node:assert/strict";
import { browserTest, given, SERVER, shows } from "./harness.js";

browserTest("a link signs in once, another tab follows, and signing out ends both", async (page) => {
  const response = await page.goto(SERVER);
  match(
    response?.headers()["content-security-policy"] ?? "",
    /^default-src 'none'; script-src 'self'; style-src 'self';/,
  );
  await page.getByLabel("Token").fill("not-a-token");
  await page.keyboard.press("Enter");
  await shows(page.getByRole("alert"), "The token is not valid");

  await page.goto(given("LINK"));
  await page.getByRole("button", { name: "Menu of admin" }).waitFor();
  equal(page.url(), `${SERVER}/#/`);
  const other = await page.context().newPage();
  await other.goto(`${SERVER}/#/query`);
  await other.getByRole("button", { name: "Menu of admin" }).click();
  await other.getByRole("button", { name: "Sign out" }).click();
  await page.getByLabel("Token").waitFor();
  equal(
    await page.evaluate(() => JSON.stringify([{ ...sessionStorage }, { ...localStorage }, document.cookie])),
    '[{},{},""]',
  );

  await page.goto(given("LINK"));
  await shows(page.getByRole("alert"), "has been used");
  for (const path of [
    "console/../log4j2.properties",
    "console/%2e%2e/log4j2.properties",
    "console/none.js",
    "v1/console/links",
  ]) {
    ok((await fetch(`${SERVER}/${path}`)).status >= 400, path);
  }
});
