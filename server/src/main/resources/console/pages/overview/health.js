// Judges whether the data is fresh and right, and what to do where it is not.

import { counted, whole } from "../../text/figures.js";
import { fullName, sqlName, sqlTable } from "../../text/quoting.js";
import { isLate } from "../../view/lag.js";

/** @import {FailingJob, Notice, Source, Table} from "./data.js" */
/** @import {Tone} from "../../view/parts.js" */

/**
 * @typedef {object} Concern
 * @property {string} state
 * @property {string} subject
 * @property {import("../../text/quoting.js").TableName} [table]
 * @property {string} message
 * @property {string} remedy
 * @property {[label: string, sql: string]} [statement]
 */

/** The states of a table as the console tells them, the most urgent first. */
export const CONDITIONS = ["refused", "failing", "late", "copying", "starting", "live"];

/**
 * @param {Table} table
 * @returns {string} one of CONDITIONS
 */
export function conditionOf(table) {
  if (table.state !== "live") return table.state;
  if (table.error !== null) return "failing";
  if (table.lags?.some(isLate)) return "late";
  return table.lags?.every((lag) => lag.lag_ms !== null) ? "live" : "starting";
}

/**
 * @param {Table[]} tables
 * @param {Source[]} sources
 * @param {FailingJob[]} jobs
 * @returns {{tone: Tone, text: string}}
 */
export function verdict(tables, sources, jobs) {
  const conditions = tables.map(conditionOf);
  /** @type {(...states: string[]) => number} */
  const tablesThatAre = (...states) => conditions.filter((each) => states.includes(each)).length;
  /** @type {(state: string) => number} */
  const sourcesThatAre = (state) => sources.filter((source) => source.state === state).length;
  /** @type {[count: number, thing: string, state: string, tone: Tone][]} */
  const findings = [
    [sourcesThatAre("failing"), "source", "failing", "bad"],
    [tablesThatAre("refused"), "table", "refused", "bad"],
    [tablesThatAre("failing"), "table", "not reaching the lake", "bad"],
    [tablesThatAre("late"), "table", "late", "bad"],
    [jobs.length, "job", "failing", "bad"],
    [sourcesThatAre("paused"), "source", "paused", "warn"],
    [tablesThatAre("copying", "starting"), "table", "being filled", "busy"],
  ];
  const found = findings.filter(([count]) => count > 0);
  if (found[0]) {
    const text = found
      .map(([count, thing, state]) => `${counted(count, thing)} ${count === 1 ? "is" : "are"} ${state}`)
      .join(", ");
    return { tone: found[0][3], text };
  }
  if (tables.length === 0) return { tone: "quiet", text: "There are no tables yet" };
  return {
    tone: "good",
    text: tables.length === 1 ? "The table is fresh" : `All ${whole(tables.length)} tables are fresh`,
  };
}

/**
 * @param {Source} source
 * @returns {Concern[]}
 */
export function sourceConcerns({ name, state, error }) {
  const subject = `Source ${name}`;
  if (state === "paused") {
    const message = error ?? "Its tables stay at their last cut, and its database keeps the log meanwhile.";
    return [
      {
        state,
        subject,
        message,
        remedy: "Resume it before that log reaches its cap.",
        statement: ["Resume", `ALTER SOURCE ${sqlName(name)} RESUME`],
      },
    ];
  }
  if (error === null) return [];
  const remedy =
    "It is tried again by itself, and queries go on at its last cut. If its address or password has changed, give it the new URL.";
  return [
    {
      state: "failing",
      subject,
      message: error,
      remedy,
      statement: ["Change the URL", `ALTER SOURCE ${sqlName(name)} SET (url = '')`],
    },
  ];
}

/**
 * @param {Table} table
 * @returns {Concern[]}
 */
export function tableConcerns(table) {
  const about = { subject: fullName(table), table };
  if (table.state === "refused") {
    const remedy = "Mend that in the source. If no new copy begins by itself, ask for one.";
    return [
      {
        ...about,
        state: "refused",
        message: table.error ?? "Ask whoever manages it for the cause.",
        remedy,
        statement: ["Copy again", `RESYNC TABLE ${sqlTable(table)}`],
      },
    ];
  }
  const remedy = "Check the warehouse's storage. The hot tier keeps every change, and the lake catches up by itself.";
  return table.error === null ? [] : [{ ...about, state: "failing", message: table.error, remedy }];
}

/**
 * @param {FailingJob} job
 * @returns {Concern}
 */
export function jobConcern({ name, kind, object_name, error }) {
  const remedy = "It is started again by itself, and goes on from where it was once the cause is gone.";
  return { state: "failing", subject: object_name === null ? name : `${kind} ${object_name}`, message: error, remedy };
}

/**
 * @param {Notice} notice
 * @returns {Concern}
 */
export function noticeConcern({ schema_name, table_name, column_name, message }) {
  if (schema_name === null) {
    return { state: "notice", subject: "Tiering", message, remedy: "", statement: ["Resume", "ALTER TIERING RESUME"] };
  }
  if (table_name === null) return { state: "notice", subject: `Source ${schema_name}`, message, remedy: "" };
  const table = { schema_name, table_name };
  const about = { state: "notice", subject: fullName(table), table };
  if (column_name === null) {
    return {
      ...about,
      message,
      remedy: "To be sure of its rows, compare it with its source.",
      statement: ["Verify", `VERIFY TABLE ${sqlTable(table)}`],
    };
  }
  const remedy = "Cast or compute it in a query, or change it in the source.";
  return { ...about, message: `Column ${column_name}: ${message}`, remedy };
}
