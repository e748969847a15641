import { deepEqual, equal } from "node:assert/strict";
import { browserTest, card, HOSTILE, HOSTILE_SQL, HOSTILE_VALUE, shows, signIn, sql } from "./harness.js";

const TABLE = `app.${HOSTILE_SQL}`;
const PATH = `table/app/${encodeURIComponent(HOSTILE)}`;

browserTest(
  "a table's page has its columns and their changes, tiers, upkeep, policies and a row's history",
  async (page) => {
    await sql(`CREATE SCHEMA app;
    CREATE TABLE ${TABLE} (${HOSTILE_SQL} VARCHAR PRIMARY KEY, note VARCHAR, size INTEGER);
    INSERT INTO ${TABLE} VALUES (${HOSTILE_VALUE}, '=first()', 1), ('other', 'secret', 2);
    UPDATE ${TABLE} SET note = '<script>alert(2)</script>' WHERE size = 1;
    DELETE FROM ${TABLE} WHERE size = 1;
    INSERT INTO ${TABLE} VALUES (${HOSTILE_VALUE}, '=again()', 1);
    ALTER TABLE ${TABLE} RENAME size TO amount;
    CREATE MATERIALIZED VIEW app.totals AS SELECT status, sum(total) AS revenue FROM shop.orders GROUP BY status;
    CREATE REFLEX large ON shop.orders WHEN total > 100 THEN INSERT INTO app.alerts;
    CREATE ROLE console_analyst;
    GRANT SELECT ON ${TABLE} TO console_analyst;
    CREATE ROW FILTER small ON ${TABLE} FOR console_analyst USING (amount < 2);
    ALTER TABLE ${TABLE} CLASSIFY note AS private;
    CREATE MASK stars ON private FOR console_analyst USING '***';
    SYNC app TO WARM`);
    await signIn(page, "");
    await card(page, "Tables")
      .getByRole("link", { name: `app.${HOSTILE}` })
      .click();
    await shows(card(page, "Columns").getByRole("row"), HOSTILE, "VARCHAR", "key");
    equal(await page.title(), `app.${HOSTILE} · Streamhouse`);
    await shows(card(page, "Schema changes").getByRole("row"), "renamed", "size → amount");
    await shows(card(page, "Tiers").getByRole("row"), /^hot2/);
    await shows(card(page, "Tiers").getByRole("row"), /^warm2[\d.]+ K?B/);
    await shows(card(page, "Upkeep").getByRole("row"), /^commit\d/);
    await shows(card(page, "Policies"), "amount < 2", "'***'", "SELECT");

    await card(page, "Row history").getByRole("textbox").fill(HOSTILE);
    await page.keyboard.press("Enter");
    const entries = card(page, "Row history").getByRole("listitem");
    await shows(entries, "=first() → <script>alert(2)</script>");
    deepEqual(await entries.locator(".badge").allInnerTexts(), ["inserted", "deleted", "updated", "first seen"]);
    await entries.last().getByRole("button").click();
    await page.getByRole("button", { name: "Run" }).click();
    await shows(page.getByRole("row"), HOSTILE, "=first()");
  },
);

browserTest("lineage leads from the source to a view's columns, and jobs show the reflex", async (page) => {
  await signIn(page, "lineage");
  await page.getByRole("button", { name: "reflex large" }).waitFor();
  await page.getByRole("button", { name: "app.totals" }).press("Enter");
  await shows(card(page, "app.totals").getByRole("row"), "revenue", "shop.orders.total");
  await page.getByLabel("Filter the graph").fill("<img");
  deepEqual(await card(page, "Graph").locator("bdi").allInnerTexts(), ["shop", `shop.${HOSTILE}`]);

  await page.getByRole("link", { name: "Jobs" }).click();
  await shows(card(page, "Reflexes").getByRole("row"), "large");
  await shows(card(page, "Pipelines").getByRole("row"), "ingest shop", "running");
  await shows(card(page, "Materialized views").getByRole("row"), "app.totals", "incrementally");
});

browserTest("a user sees what her grants and policies show, until her token is dropped", async (page) => {
  const { rows } = await sql("CREATE USER console_ann");
  await sql("GRANT console_analyst TO console_ann");
  await signIn(page, "", String(rows[0]?.[1]));
  await shows(card(page, "Tables"), HOSTILE);
  deepEqual(await card(page, "Tables").getByRole("link").allInnerTexts(), [`app.${HOSTILE}`]);
  equal(await page.getByText("shop").count(), 0);

  await page.goto(page.url() + PATH);
  await shows(card(page, "Tiers"), "A policy holds for you");
  await shows(card(page, "Policies").getByRole("row"), "small", "hidden");
  await page.getByRole("button", { name: "Pick a row" }).click();
  await shows(card(page, "Row history").getByRole("listitem"), "***");
  equal(await page.getByText(/again\(\)|first\(\)|secret/).count(), 0);
  await page.getByRole("link", { name: "Add a source" }).click();
  await shows(page.getByRole("main"), "takes the privilege CREATE");

  await sql("DROP TOKEN first FOR console_ann");
  await page.getByRole("link", { name: "Jobs" }).click();
  await page.getByRole("button", { name: "Sign in again" }).click();
  await page.getByLabel("Token").waitFor();
});
