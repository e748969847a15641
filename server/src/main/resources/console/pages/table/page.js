import { run } from "../../server/client.js";
import { poll } from "../../server/poll.js";
import { address, statementButton } from "../../shell/links.js";
import { counted, duration } from "../../text/figures.js";
import { fullName, isAbout, sqlTable } from "../../text/quoting.js";
import { html, update } from "../../view/dom.js";
import { lagCard, TIERS } from "../../view/lag.js";
import { badge, empty, named, reportTo, switcher } from "../../view/parts.js";
import { concernsCard } from "../overview/concerns.js";
import { readNotices, readTables } from "../overview/data.js";
import { conditionOf, noticeConcern, tableConcerns } from "../overview/health.js";
import { copiesCard } from "../overview/sources.js";
import { changesCard, columnsCard, policiesCard, tiersCard, upkeepCard } from "./cards.js";
import { readAbout, readDefinition, readOwnTrends } from "./data.js";
import { RowHistory } from "./row-history.js";

/** @import {Definition, Freshness, Holding} from "./data.js" */

const PAUSE_MILLIS = 3_000;
/** The definition is read in every so many rounds. */
const SELDOM = 5;

/** @param {import("../../shell/router.js").Visit} visit */
export function showTable({ main, signal, identity, parts: [schema_name = "", table_name = ""] }) {
  const name = { schema_name, table_name };
  const report = html("div");
  const body = html("div", "stack live", empty("Loading…"));
  const history = new RowHistory(name, signal);
  main.append(report, body, history.element);

  let rounds = 0;
  let span = "minutes";
  /** @type {Definition | undefined} */
  let definition;
  /** @type {import("../overview/data.js").Notice[]} */
  let notices = [];
  /** @type {number | string | null | undefined} */
  let count;

  /** This reads the table itself, and so is done once, and not waited for. */
  async function countRows() {
    count = null;
    const result = await run(`SELECT count(*) FROM ${sqlTable(name)}`, signal).catch(() => undefined);
    count = result ? String(result.rows[0]?.[0]) : null;
    refresh();
  }

  async function round() {
    const [table] = await readTables(signal, isAbout(name));
    if (!table) {
      history.offer([]);
      update(
        body,
        html("header", "heading", html("h1", "", named(fullName(name)))),
        empty("There is no such table, or you have no privilege on it."),
      );
      return;
    }
    if (!definition || rounds++ % SELDOM === SELDOM - 1) {
      [definition, notices] = await Promise.all([
        readDefinition(table, identity.workspace, signal),
        readNotices(signal, isAbout(name)),
      ]);
    }
    /** @type {[Freshness[], Holding[]]} */
    const [freshness, holdings] = await Promise.all([
      readAbout("freshness", name, signal),
      readAbout("tiers", name, signal),
    ]);
    const trends = await readOwnTrends(name, freshness, span === "hour", signal);
    const hidden = definition.history.length === 0;
    if (count === undefined && table.state === "live" && !hidden) void countRows();

    const lags = TIERS.map((tier) => {
      const lag = freshness.find((each) => each.tier === tier);
      const note =
        lag &&
        html(
          "div",
          "note",
          html("span", "", `p99 ${duration(lag.p99_ms)}`),
          html("span", "", counted(lag.breaches, "breach", "breaches")),
        );
      return lagCard(
        tier,
        lag,
        trends.find((each) => each.tier === tier),
        note,
      );
    });
    const spans = switcher(
      "Span of the charts",
      [
        ["minutes", "5 min"],
        ["hour", "1 h"],
      ],
      span,
      (next) => {
        span = next;
        refresh();
      },
    );
    const actions = html(
      "div",
      "line",
      freshness.length > 0 && spans,
      html("a", { class: "button small", href: address("lineage", fullName(name)) }, "Lineage"),
      statementButton("Query", `SELECT * FROM ${sqlTable(name)} LIMIT 100`),
    );
    update(
      body,
      html("header", "heading", html("h1", "line", named(fullName(name)), badge(conditionOf(table))), actions),
      html("div", "columns", concernsCard("Needs attention", tableConcerns(table)), copiesCard([table])),
      html("div", "thirds", freshness.length > 0 && lags),
      concernsCard("Notices", notices.map(noticeConcern), notices[0]?.total),
      html(
        "div",
        "halves",
        html(
          "div",
          "stack",
          columnsCard(definition),
          changesCard(definition.changes, hidden),
          policiesCard(definition),
        ),
        html(
          "div",
          "stack",
          tiersCard(holdings, definition, count ?? null, hidden),
          upkeepCard(definition.upkeep, hidden),
        ),
      ),
    );
    history.offer(table.state === "live" ? definition.columns : []);
  }

  const refresh = poll(signal, PAUSE_MILLIS, round, reportTo(report));
}
