import { deepEqual, equal, ok } from "node:assert/strict";
import { browserTest, card, given, HOSTILE, SERVER, setHidden, shows, signIn, sql } from "./harness.js";

const DATABASE = new URL(given("DATABASE"));

browserTest("the form shows each check, and adds the source only when asked to", async (page) => {
  await signIn(page, "");
  await shows(page.getByRole("heading"), "There are no tables yet");
  await page.getByRole("main").getByRole("link", { name: "Add a source" }).click();
  await page.getByLabel("Name").fill("shop");
  await page.getByLabel("URL").fill(`postgresql://${DATABASE.host}${DATABASE.pathname}`);
  await page.getByLabel("User").fill(DATABASE.username);
  await page.getByLabel("Password").fill("wrong'@/");
  await page.getByRole("button", { name: "Check and add" }).click();
  const checks = card(page, "Checks").getByRole("listitem");
  await shows(checks, "failed", "The user can connect", "password");

  await page.getByLabel("Password").fill(DATABASE.password);
  await page.keyboard.press("Enter");
  await shows(checks, "passed", "wal_level is logical");
  await shows(checks, "warning", "public.keyless would be refused", "REPLICA IDENTITY");
  ok(!(await page.content()).includes(DATABASE.password));
  deepEqual((await sql("SELECT name FROM sys.sources")).rows, []);

  await page.getByRole("button", { name: "Check and add" }).click();
  await shows(card(page, "Sources").getByRole("row"), "shop");
});

browserTest("the overview has lags, the retained log, and a remedy for each refusal and notice", async (page) => {
  await sql("SYNC shop TO WARM");
  await signIn(page, "");
  await shows(page.getByRole("heading", { level: 1 }), "1 table is refused");
  await shows(card(page, "Tables").getByRole("row"), `shop.${HOSTILE}`, "of 1 s", "of 5 s", "of 1 h");
  await shows(card(page, "Sources").getByRole("row"), "streaming", /B ?of 10 GB/);
  await shows(card(page, "Notices"), "shop.orders", "Column twice", "compute it in a query");
  await card(page, "warm tier").getByRole("group").press("End");
  await shows(card(page, "warm tier"), /Peak lag\d/);

  await shows(card(page, "Needs attention"), "shop.keyless", "REPLICA IDENTITY");
  await page.getByRole("button", { name: "Copy again" }).click();
  equal(await page.getByRole("textbox", { name: "Query" }).inputValue(), "RESYNC TABLE shop.keyless");
});

browserTest("the overview is silent while hidden, and says when the server is away", async (page) => {
  await page.clock.install();
  await signIn(page, "new-source");
  // From here on, no round begins unless the test moves the clock.
  await page.clock.pauseAt(Date.now() + 60_000);
  await page.getByRole("link", { name: "Overview" }).click();
  await shows(page.getByRole("main"), "Loading");
  await page.clock.runFor(1);
  await shows(card(page, "Tables"), "shop.orders");
  await setHidden(page, true);
  await page.evaluate(() => {
    const real = fetch;
    document.body.dataset.asked = "no";
    window.fetch = (...request) => {
      document.body.dataset.asked = "yes";
      return real(...request);
    };
  });
  await page.clock.runFor(120_000);
  equal(await page.locator("body").getAttribute("data-asked"), "no");

  await page.clock.resume();
  await page.context().setOffline(true);
  await setHidden(page, false);
  await shows(page.getByRole("status"), "The server is away");
  await shows(card(page, "Tables"), "shop.orders");
  await page.context().setOffline(false);
  await page.clock.runFor(2_000);
  await page.getByText("The server is away").waitFor({ state: "hidden" });
});

browserTest("of 1,000 tables a page is drawn, the urgent first, and only its trends are asked for", async (page) => {
  let trendsAsked = 0;
  await page.route(`${SERVER}/v1/sql`, async (route) => {
    const query = route.request().postData() ?? "";
    trendsAsked = Math.max(trendsAsked, query.split("table_name = ").length - 1);
    if (!query.includes("FROM sys.tables LEFT JOIN")) return route.continue();
    /** @type {{rows: unknown[][]}} */
    const json = await (await route.fetch()).json();
    const live = json.rows.find((row) => row[1] === "orders") ?? [];
    json.rows = Array.from({ length: 999 }, (_, index) => live.with(1, `t${index}`));
    json.rows.push(live.with(1, "slow").with(3, "copying").with(4, 250).with(5, 1000));
    return route.fulfill({ json });
  });
  await signIn(page, "");
  await shows(card(page, "Tables"), "1–40 of 1,000");
  await shows(card(page, "Copies"), "shop.slow", "250 of about 1,000 rows");
  equal(await card(page, "Tables").getByRole("link").count(), 40);
  equal(trendsAsked, 40);
  await page.getByRole("button", { name: "Next" }).click();
  await shows(card(page, "Tables"), "41–80 of 1,000");
  await page.getByLabel("Filter the tables").fill("T998");
  deepEqual(await card(page, "Tables").getByRole("link").allInnerTexts(), ["shop.t998"]);
  await page.unrouteAll({ behavior: "ignoreErrors" });
});
