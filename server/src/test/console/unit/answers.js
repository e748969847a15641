import { deepEqual, equal, ok, rejects } from "node:assert/strict";
import { test } from "node:test";
import { changed, events } from "../../../main/resources/console/pages/query/live.js";
import { seriesOf } from "../../../main/resources/console/pages/query/series.js";
import { firstRows, readResult } from "../../../main/resources/console/server/results.js";
import { comparator } from "../../../main/resources/console/text/values.js";
import { ticks } from "../../../main/resources/console/view/plot.js";
import { seeded, seededTexts } from "./random.js";

test("a result that is cut anywhere in its rows keeps those that are whole", () => {
  const columns = [{ name: '"rows":[', type: "VARCHAR" }];
  const rows = seededTexts(30).map((text) => [text, [[text]], { rows: [text] }]);
  const text = JSON.stringify({ columns, rows });
  const ends = rows.map((_, index) => JSON.stringify({ columns, rows: rows.slice(0, index + 1) }).length - 2);
  for (let cut = JSON.stringify({ columns, rows: [] }).length - 2; cut <= text.length; cut++) {
    deepEqual(JSON.parse(firstRows(text.slice(0, cut))), {
      columns,
      rows: rows.slice(0, ends.filter((end) => end <= cut).length),
    });
  }
});

test("a failure after the first rows is a failure, not a shorter answer", async () => {
  /** @param {string} text */
  const breakingAfter = (text) => {
    const body = new ReadableStream({
      start: (source) => source.enqueue(new TextEncoder().encode(text)),
      pull: (source) => new Promise(setImmediate).then(() => source.error(new Error("hung up"))),
    });
    return readResult(new Response(body), new AbortController().signal);
  };
  await rejects(
    breakingAfter('{"columns":[],"rows":[[1]],"error":{"code":"QUERY_FAILED","message":"Overflow","hint":""}}'),
    /Overflow/,
  );
  await rejects(breakingAfter('{"columns":[],"rows":[[1]'), /broke off/);
});

test("differences keep a multiset, and an updated row its place", () => {
  const next = seeded(2);
  const some = () => Array.from({ length: next(6) }, () => [next(3), next(2)]);
  for (let run = 0; run < 500; run++) {
    const [kept, removed, added] = [some(), some(), some()];
    deepEqual(
      changed([...removed, ...kept], removed, added)
        .map(String)
        .sort(),
      [...kept, ...added].map(String).sort(),
    );
  }
  deepEqual(
    changed(
      [
        ["a", 1],
        ["b", 1],
      ],
      [["a", 1]],
      [
        ["c", 1],
        ["a", 2],
      ],
    ),
    [
      ["a", 2],
      ["b", 1],
      ["c", 1],
    ],
  );
});

test("events are found however the stream is split", async () => {
  async function* characters() {
    yield* ': keep-alive\n\nevent: change\ndata: {"added":[["\u2028\\n\\n"]]}\n\n';
  }
  const found = [];
  for await (const batch of events(characters())) found.push(...batch);
  deepEqual(found, [{ name: "change", data: { added: [["\u2028\n\n"]] } }]);
});

test("values sort by what they mean", () => {
  deepEqual([null, "9007199254740993", 10, "9007199254740992", 9].sort(comparator({ name: "", type: "BIGINT" })), [
    9,
    10,
    "9007199254740992",
    "9007199254740993",
    null,
  ]);
  ok(comparator({ name: "", type: "TIMESTAMPTZ" })("2031-05-06T07:08:09Z", "2031-05-06T07:08:09.5Z") < 0);
});

test("a chart has a line for each label, and says what it leaves out", () => {
  const columns = [
    { name: "day", type: "DATE" },
    { name: "host", type: "VARCHAR" },
    { name: "n", type: "DECIMAL(9,2)" },
  ];
  const rows = [
    ["1970-01-02", "a", "1.50"],
    ["1970-01-01", "b", "NaN"],
    ["1970-01-02", "a", "2.50"],
    ["infinity", "a", "1"],
  ];
  const series = [
    { name: "a", values: [null, 2.5] },
    { name: "b", values: [null, null] },
  ];
  deepEqual(seriesOf({ columns, rows }), {
    kind: "times",
    xs: [0, 86_400_000],
    series,
    left: "Of rows with the same day, only the last is drawn.",
  });
  equal(seriesOf({ columns, rows: rows.slice(0, 1) })?.kind, "bars");
  equal(seriesOf({ columns: columns.slice(0, 2), rows }), undefined);
});

test("an axis covers its values with a few ticks", () => {
  const next = seeded(3);
  for (let run = 0; run < 500; run++) {
    const [low, high] = [-next(3) * 10 ** (next(20) - 10), next(1000) * 10 ** (next(20) - 10)];
    const marks = ticks(low, high, 5);
    ok(
      marks.length >= 2 &&
        marks.length <= 8 &&
        Math.min(...marks) <= low * (1 - 1e-12) &&
        Math.max(...marks) >= high * (1 - 1e-12),
      `${low} ${high}: ${marks}`,
    );
  }
});
