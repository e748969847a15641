import { poll } from "../../server/poll.js";
import { address, tableLink } from "../../shell/links.js";
import { bytes, counted, timeOfDay, whole } from "../../text/figures.js";
import { html, update } from "../../view/dom.js";
import { isLate, lagCard, TIERS } from "../../view/lag.js";
import { empty, reportTo } from "../../view/parts.js";
import { concernsCard } from "./concerns.js";
import { readFailingJobs, readNotices, readSources, readTables, readTrends } from "./data.js";
import { jobConcern, noticeConcern, sourceConcerns, tableConcerns, verdict } from "./health.js";
import { copiesCard, sourcesCard } from "./sources.js";
import { TableList } from "./tables.js";

/** @import {FailingJob, Notice, Table, TableTrend} from "./data.js" */

const PAUSE_MILLIS = 3_000;
/** Notices and jobs change seldom, and are read in every so many rounds. */
const SELDOM = 4;

/** @param {import("../../shell/router.js").Visit} visit */
export function showOverview({ main, signal, identity }) {
  const report = html("div");
  const summary = html("div", "stack live", empty("Loading…"));
  const list = new TableList(() => refresh());
  main.append(report, summary, list.element);
  list.element.classList.add("live");

  let rounds = 0;
  /** @type {Notice[]} */
  let notices = [];
  /** @type {FailingJob[]} */
  let jobs = [];

  async function round() {
    const [tables, sources] = await Promise.all([readTables(signal), readSources(signal)]);
    const trends = await readTrends(signal, list.inView(tables));
    if (rounds % SELDOM === 0) [notices, jobs] = await Promise.all([readNotices(signal), readFailingJobs(signal)]);
    rounds++;
    const { tone, text } = verdict(tables, sources, jobs);
    const lake = tables.reduce((sum, table) => sum + (table.warm_bytes ?? 0), 0);
    const facts = [
      sources.length > 0 && counted(sources.length, "source"),
      counted(tables.length, "table"),
      lake > 0 && `${bytes(lake)} in the lake`,
      `as of ${timeOfDay(Date.now())} UTC`,
    ];
    const problems = [...sources.flatMap(sourceConcerns), ...jobs.map(jobConcern), ...tables.flatMap(tableConcerns)];
    update(
      summary,
      html(
        "header",
        "heading",
        html("h1", `verdict ${tone}`, text),
        html("p", "muted", facts.filter(Boolean).join(" · ")),
      ),
      tables.length === 0 && sources.length === 0 && welcome(identity.may_create),
      tables.length > 0 &&
        html(
          "div",
          "thirds",
          TIERS.map((tier) => worstCard(tier, tables, trends)),
        ),
      html(
        "div",
        { class: "columns", "data-key": "concerns" },
        concernsCard("Needs attention", problems),
        copiesCard(tables),
        concernsCard("Notices", notices.map(noticeConcern), notices[0]?.total),
      ),
      sourcesCard(sources, tables),
    );
    list.show(tables, trends);
  }

  const refresh = poll(signal, PAUSE_MILLIS, round, reportTo(report));
}

/**
 * @param {boolean} mayCreate
 * @returns {HTMLElement}
 */
function welcome(mayCreate) {
  if (!mayCreate)
    return html(
      "section",
      "card welcome",
      html("p", "", "Tables appear here once you have a privilege on them. An administrator grants that."),
    );
  return html(
    "section",
    "card welcome",
    html("p", "", "Replicate a Postgres or MySQL database or a Kafka topic, or create a table with SQL."),
    html(
      "p",
      "line",
      html("a", { class: "button primary", href: address("new-source") }, "Add a source"),
      html("a", { class: "button", href: address("query") }, "Write SQL"),
    ),
  );
}

/**
 * @param {import("../../view/lag.js").Tier} tier
 * @param {Table[]} tables
 * @param {TableTrend[]} trends
 * @returns {HTMLElement} of the table that is nearest to its SLA, or furthest past it
 */
function worstCard(tier, tables, trends) {
  const measured = tables
    .flatMap((table) =>
      (table.lags ?? [])
        .filter((lag) => lag.tier === tier && lag.lag_ms !== null)
        .map((lag) => ({ table, lag, share: (lag.lag_ms ?? 0) / lag.sla_ms })),
    )
    .sort((one, other) => other.share - one.share);
  const [worst] = measured;
  const late = measured.filter(({ lag }) => isLate(lag)).length;
  const note = html(
    "div",
    "note",
    html("span", late > 0 ? "late" : "", `${whole(measured.length - late)} of ${whole(measured.length)} within SLA`),
    worst && html("span", "name", "slowest ", tableLink(worst.table)),
  );
  const trend = trends.find((each) => each.tier === tier && each.table_name === null);
  return lagCard(
    tier,
    worst?.lag,
    trend,
    note,
    measured.some(({ lag }) => lag.sla_ms !== worst?.lag.sla_ms),
  );
}
