import { deepEqual, equal, ok, throws } from "node:assert/strict";
import { test } from "node:test";
import {
  prometheusRequestOf,
  requireRunnable,
  statementOf,
} from "../../../main/resources/console/pages/query/requests.js";
import { sourceClause } from "../../../main/resources/console/pages/source/statement.js";
import { csv } from "../../../main/resources/console/text/csv.js";
import { literal, sqlName } from "../../../main/resources/console/text/quoting.js";
import { tokenize } from "../../../main/resources/console/text/tokens.js";
import { seededTexts } from "./random.js";

/** @type {import("../../../main/resources/console/pages/query/requests.js").Question} */
const QUESTION = { language: "sql", text: "", settings: {}, asOf: "", metrics: "app.a/b", rangeSeconds: 0 };

test("any name and any value is one token of a statement", () => {
  for (const text of seededTexts(500)) {
    const tokens = tokenize(`${sqlName(text)}=${literal(text)};`, "sql");
    deepEqual(
      tokens.map((token) => token.text),
      [sqlName(text), "=", literal(text), ";"],
    );
    equal(literal(text).slice(1, -1).replaceAll("''", "'"), text);
  }
  deepEqual(["order", "Id", "id"].map(sqlName), ['"order"', '"Id"', "id"]);
});

test("a spreadsheet runs no text of a CSV, and gets numbers as they are", () => {
  const columns = [
    { name: "=name", type: "VARCHAR" },
    { name: "n", type: "DOUBLE" },
  ];
  const rows = [
    ["=1+1", -1],
    [" @x", "-Infinity"],
    ["'+1", null],
    ['a,"b"\n', 0],
    ["", 1],
    ["-12.5", 2],
    ["\t1", 3],
  ];
  equal(
    csv({ columns, rows }),
    `'=name,n\r\n'=1+1,-1\r\n' @x,-Infinity\r\n''+1,\r\n"a,""b""\n",0\r\n"",1\r\n-12.5,2\r\n"'\t1",3\r\n`,
  );
});

test("AS OF follows the last word of the query, and its time stays text", () => {
  equal(
    statementOf({ ...QUESTION, text: "SELECT ';' ; -- done", asOf: "5m ago" }).query,
    "SELECT ';'\nAS OF now() - INTERVAL 300 SECOND",
  );
  equal(statementOf({ ...QUESTION, text: "FROM t", asOf: "'; DROP" }).query, "FROM t\nAS OF TIMESTAMPTZ '''; DROP'");
  const { path, body } = prometheusRequestOf(
    { ...QUESTION, text: "a&b", asOf: "1970-01-01 01:00", rangeSeconds: 900, settings: { freshness: "5s" } },
    0,
  );
  equal(
    `${path} ${body}`,
    "v1/prometheus/app.a%2Fb/api/v1/query_range?freshness=5s query=a%26b&start=2700&end=3600&step=4",
  );
});

test("nothing but one query can be live", () => {
  requireRunnable({ ...QUESTION, text: "/* ; */ select ';';;" }, true);
  for (const text of ["INSERT INTO t SELECT 1", "SELECT 1; DELETE FROM t", "SELECT $a$'$a$; DELETE FROM t --'"]) {
    throws(() => requireRunnable({ ...QUESTION, text }, true), /Only a single query/);
  }
});

test("a source's statement quotes all that was typed, and is shown without its password", () => {
  /** @type {import("../../../main/resources/console/pages/source/statement.js").Draft} */
  const draft = {
    name: "My shop",
    kind: "POSTGRES",
    url: "postgresql://h/d",
    user: "a@b",
    password: "p'/@",
    tables: 'x.y"z\n\nOrders',
    options: [
      ["hot", "1'"],
      ["warm", " "],
    ],
  };
  equal(
    sourceClause(draft, false),
    `SOURCE "My shop" FROM POSTGRES 'postgresql://a%40b:p''%2F%40@h/d'\n  FOR TABLES (x."y""z", "Orders")\n  WITH (hot = '1''')`,
  );
  ok(sourceClause(draft, true).includes("'postgresql://a%40b:***@h/d'"));
  ok(
    !sourceClause({ ...draft, user: "", password: "", url: "mysql://u:se/@cret@h/d?password=cret" }, true).includes(
      "cret",
    ),
  );
  throws(() => sourceClause({ ...draft, url: "postgresql://u:p@h/d" }, false), /do not fit/);
});
