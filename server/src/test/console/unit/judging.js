import { deepEqual, equal, ok, throws } from "node:assert/strict";
import { test } from "node:test";
import { arrange, boxesOf, folded } from "../../../main/resources/console/pages/lineage/graph.js";
import { verdict } from "../../../main/resources/console/pages/overview/health.js";
import { happenings, versionsQuery } from "../../../main/resources/console/pages/table/versions.js";
import { seeded } from "./random.js";

/** @import {Table} from "../../../main/resources/console/pages/overview/data.js" */

const NAME = { schema_name: "s", table_name: "t" };

test("the verdict is good only if every table is measured and within its SLA", () => {
  /** @type {(state: string, lag_ms: number | null) => Table} */
  const table = (state, lag_ms) => ({
    ...NAME,
    source_name: "s",
    state,
    copied_rows: null,
    estimated_rows: null,
    warm_rows: 0,
    warm_bytes: 0,
    error: null,
    lags: [{ tier: "hot", lag_ms, sla_ms: 1000 }],
  });
  deepEqual(verdict([table("live", 1000), table("live", 0)], [], []), { tone: "good", text: "All 2 tables are fresh" });
  deepEqual(verdict([table("live", null)], [], []), { tone: "busy", text: "1 table is being filled" });
  deepEqual(verdict([table("live", 1001), table("refused", null), table("live", 5000)], [], []), {
    tone: "bad",
    text: "1 table is refused, 2 tables are late",
  });
});

test("versions become what happened to the row", () => {
  const columns = ["note", "_valid_from", "_valid_to"].map((name) => ({ name, type: "VARCHAR" }));
  const found = happenings({
    columns,
    rows: [
      ["back", "4", "5"],
      ["NULL", "2", "3"],
      [null, "1", "2"],
    ],
  });
  deepEqual(
    found.map(({ kind, time, until }) => `${kind} ${time} ${until}`),
    ["first seen 1 2", "updated 2 3", "deleted 3 4", "inserted 4 5", "deleted 5 null"],
  );
  deepEqual(found[1]?.values, [{ name: "note", before: null, after: "NULL" }]);
});

test("a key stays a value, and a table's own _valid_from is not taken for ours", () => {
  /** @type {(column_name: string, column_type: string) => import("../../../main/resources/console/pages/table/data.js").TableColumn} */
  const key = (column_name, column_type) => ({
    column_name,
    column_type,
    primary_key: true,
    not_null: null,
    default_value: null,
    version: null,
    event_time: null,
  });
  const columns = [key("id", "BIGINT"), key("_valid_from", "VARCHAR")];
  equal(
    versionsQuery(NAME, columns, ["-7", "' OR 1"]),
    `SELECT * FROM s."t$history" WHERE id = -7 AND _valid_from = ''' OR 1' ORDER BY __valid_from DESC LIMIT 201`,
  );
  throws(() => versionsQuery(NAME, columns, ["1.5", ""]), /whole number/);
});

test("no two boxes of any graph share a place, and without a circle every link goes right", () => {
  const next = seeded(4);
  for (let run = 0; run < 300; run++) {
    const circles = run % 2 === 0;
    const links = Array.from({ length: 12 }, () => {
      const from = next(8);
      return {
        from_kind: "table",
        from_name: `${from}`,
        to_kind: "table",
        to_name: `${circles ? next(8) : from + 1 + next(3)}`,
        via: null,
      };
    });
    const boxes = boxesOf(links);
    arrange(boxes);
    equal(new Set(boxes.map(({ column, row }) => `${column} ${row}`)).size, boxes.length);
    ok(circles || boxes.every((box) => [...box.inputs].every((input) => input.column < box.column)));
  }
});

test("a source's idle tables fold into one box", () => {
  const links = Array.from({ length: 1000 }, (_, index) => ({
    from_kind: "source",
    from_name: "s",
    to_kind: "table",
    to_name: `s.t${index}`,
    via: null,
  }));
  const boxes = boxesOf([
    ...links,
    { from_kind: "table", from_name: "s.t999", to_kind: "table", to_name: "app.alerts", via: "reflex r" },
  ]);
  deepEqual(
    folded(boxes, undefined)
      .slice(9)
      .map((box) => box.name),
    ["s.t999", "app.alerts", "r", "991 more"],
  );
});
