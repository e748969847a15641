import { deepEqual, equal } from "node:assert/strict";
import { test } from "node:test";
import { complete, namesIn, nameWord } from "../../../main/resources/console/pages/query/completion.js";
import { tokenize } from "../../../main/resources/console/text/tokens.js";
import { seededTexts } from "./random.js";

/** @import {Language} from "../../../main/resources/console/text/tokens.js" */

/**
 * @param {string} before
 * @param {Language} language
 * @returns {string[]} the text after each completion
 */
function completed(before, language = "sql") {
  const tables = [nameWord(["shop", "orders"], "table", language), nameWord(["shop", 'a "b"'], "table", language)];
  const others = [{ name: "sort", text: "sort", kind: "operator" }];
  const { from, words } = complete(before, language, {
    tables,
    columns: [nameWord(["order"], "column", language)],
    others,
  });
  return words.map((word) => before.slice(0, from) + word.text);
}

test("tokens make up the whole text in each language", () => {
  for (const text of seededTexts(500)) {
    for (const language of /** @type {const} */ (["sql", "kql", "promql"])) {
      equal(
        tokenize(text, language)
          .map((token) => token.text)
          .join(""),
        text,
      );
    }
  }
});

test("completion goes by the place, and quotes what needs it", () => {
  deepEqual(completed("FROM ord"), ["FROM shop.orders"]);
  deepEqual(completed('FROM Shop."a '), ['FROM shop."a ""b"""']);
  deepEqual(completed("SELECT o.or"), ['SELECT o."order"']);
  deepEqual(completed("SELECT or"), ['SELECT "order"', "SELECT shop.orders", "SELECT sort"]);
  deepEqual(completed("SELECT 'or"), []);
  deepEqual(completed("shop.a", "kql"), ['shop.["a \\"b\\""]']);
  deepEqual(completed("t | ", "kql"), ["t | sort"]);
  deepEqual([...namesIn('FROM shop."Orders$history"', "sql")], ["from", "shop", "shop.orders"]);
});
