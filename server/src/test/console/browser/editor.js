import { deepEqual, equal } from "node:assert/strict";
import { browserTest, card, HOSTILE, HOSTILE_SQL, setHidden, shows, signIn, sql } from "./harness.js";

/** @import {Page} from "playwright-core" */

/**
 * @param {Page} page
 * @param {string} query
 */
async function run(page, query) {
  await page.getByRole("textbox", { name: "Query" }).fill(query);
  await page.keyboard.press("Control+Enter");
}

/**
 * @param {Page} page
 * @returns {Promise<unknown>} settles when the next one has begun
 */
function subscription(page) {
  return page.waitForResponse(
    (response) => response.ok() && Boolean(response.request().postData()?.includes("SUBSCRIBE")),
  );
}

/**
 * Types, and takes the first completion.
 * @param {Page} page
 * @param {string} typed
 * @param {string} offered
 */
async function complete(page, typed, offered) {
  await page.keyboard.type(typed);
  await shows(page.getByRole("listbox").getByRole("option", { selected: true }), offered);
  await page.keyboard.press("Tab");
}

browserTest("SQL is completed, and answered with its tier and time as a grid, a CSV or a chart", async (page) => {
  await signIn(page, "query");
  await complete(page, 'FROM app."<im', HOSTILE);
  await complete(page, " ORDER BY amo", "amount");
  equal(await page.getByRole("textbox", { name: "Query" }).inputValue(), `FROM app.${HOSTILE_SQL} ORDER BY amount`);
  await page.keyboard.press("Control+Enter");
  await shows(card(page, "Answer").getByRole("status"), "2 rows", /hot|warm/, /as of \d{4}-.* UTC/);
  deepEqual(await page.getByRole("gridcell").allInnerTexts(), [HOSTILE, "=again()", "1", "other", "secret", "2"]);

  await page.evaluate(() => {
    const create = URL.createObjectURL;
    URL.createObjectURL = (blob) => {
      if (blob instanceof Blob) void blob.text().then((csv) => document.body.setAttribute("data-csv", csv));
      return create(blob);
    };
  });
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "Download as CSV" }).click(),
  ]);
  equal(download.suggestedFilename(), "result.csv");
  const quoted = `"${HOSTILE.replace('"', '""')}"`;
  equal(
    await page.locator("[data-csv]").getAttribute("data-csv"),
    `${quoted},note,amount\r\n${quoted},'=again(),1\r\nother,secret,2\r\n`,
  );
  await page.getByRole("button", { name: "Chart" }).click();
  await shows(page.locator(".bars"), `${HOSTILE}, =again()`);

  await run(page, "SELECT nothing FROM shop.orders");
  await shows(page.getByRole("alert"), "COLUMN_NOT_FOUND");
});

browserTest("a large result is cut, and is scrolled and sorted by keyboard", async (page) => {
  await signIn(page, "query");
  await run(page, "SELECT range AS n FROM range(100500)");
  await shows(card(page, "Answer"), "The first 100,000 rows");
  await page.getByRole("grid").press("End");
  await page.keyboard.press("Enter");
  await shows(page.getByRole("dialog"), "99999");
  for (const key of ["Escape", "Home", "ArrowUp", "Enter", "Enter"]) await page.keyboard.press(key);
  equal(await page.getByRole("gridcell").first().innerText(), "99999");
  equal(await page.getByRole("gridcell").count(), 48);
});

browserTest("the controls choose a tier and a time, and live mode follows changes while it is seen", async (page) => {
  await sql(`CREATE TABLE app.loads (at_time TIMESTAMPTZ, host VARCHAR, load DOUBLE, PRIMARY KEY (host, at_time))
      WITH (metric_time = 'at_time', metric_value = 'load', metric_labels = 'host');
    INSERT INTO app.loads VALUES (now() - INTERVAL 2 MINUTE, 'a', 10); SYNC app TO WARM`);
  const { as_of } = await sql("SELECT count(*) FROM app.loads");
  await sql("INSERT INTO app.loads VALUES (now() - INTERVAL 1 MINUTE, 'b', 5)");
  const total = "SELECT sum(load) FROM app.loads";
  await signIn(page, "query");
  await page.getByLabel("As of").fill(as_of);
  await run(page, total);
  await shows(page.getByRole("gridcell"), /^10$/);
  await page.getByRole("button", { name: "KQL" }).click();
  await page.getByRole("textbox", { name: "Query" }).focus();
  await complete(page, "app.lo", "app.loads");
  await complete(page, " | summ", "summarize");
  await page.keyboard.type(" strcat('sum ', sum(load))");
  await page.keyboard.press("Control+Enter");
  await shows(page.getByRole("gridcell"), /^sum 10/);
  await page.getByLabel("As of").fill("");
  await Promise.all([subscription(page), page.getByRole("switch", { name: "Live" }).check()]);
  await sql("UPDATE app.loads SET load = 6 WHERE host = 'b'");
  await shows(page.getByRole("gridcell"), /^sum 16/);
  equal(await page.getByRole("gridcell").count(), 1);
  await page.getByRole("switch", { name: "Live" }).uncheck();

  await page.getByRole("button", { name: "SQL" }).click();
  await page.getByLabel("Freshness").fill("10m");
  await run(page, total);
  await shows(card(page, "Answer").getByRole("status"), /warm|cold/);
  await page.getByLabel("Freshness").fill("");

  await page.getByRole("textbox", { name: "Query" }).fill(`${total} ORDER BY 1`);
  await Promise.all([subscription(page), page.getByRole("switch", { name: "Live" }).check()]);
  await sql("UPDATE app.loads SET load = 7 WHERE host = 'b'");
  await shows(page.getByRole("gridcell"), /^17$/);
  await Promise.all([
    page.waitForEvent("requestfailed", (request) => request.postData()?.includes("SUBSCRIBE") ?? false),
    setHidden(page, true),
  ]);
  await sql("UPDATE app.loads SET load = 8 WHERE host = 'b'");
  await setHidden(page, false);
  await shows(page.getByRole("gridcell"), /^18$/);
  await page.getByRole("button", { name: "Stop" }).click();
  await shows(card(page, "Answer").getByRole("status"), "stopped");
});

browserTest("PromQL is completed, and drawn over a range", async (page) => {
  await signIn(page, "query");
  await page.getByRole("button", { name: "PromQL" }).click();
  await shows(page.getByLabel("Table"), "app.loads");
  await page.getByRole("textbox", { name: "Query" }).focus();
  await complete(page, "max_over_t", "max_over_time");
  await complete(page, "{hos", "host");
  await page.keyboard.type('="b"}[5m])');
  await page.keyboard.press("Control+Enter");
  await shows(card(page, "Answer").getByRole("status"), /hot|warm/, "as of");
  await page.getByRole("group", { name: "The result" }).press("End");
  await shows(page.locator(".readout"), '{host="b"}8');
  await run(page, "sum(");
  await shows(page.getByRole("alert"), "bad_data");
});
