import { records } from "../../server/client.js";
import { fullName, sqlTable } from "../../text/quoting.js";
import { namesIn, nameWord, SQL_KEYWORDS } from "./completion.js";
import { prometheusNames } from "./prometheus.js";

/** @import {TableName} from "../../text/quoting.js" */
/** @import {Language} from "../../text/tokens.js" */
/** @import {Word} from "./completion.js" */

const MOST_TABLES_DESCRIBED = 8;

/** The words that the server knows, each list read when it is first needed. */
export class Vocabulary {
  /** @type {Map<string, Promise<unknown[]>>} */
  #lists = new Map();
  #signal;

  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.#signal = signal;
  }

  /** After a statement that may have made or changed a table. */
  forget() {
    this.#lists.clear();
  }

  /**
   * @param {string} text
   * @param {Language} language
   * @param {string} metrics the table that PromQL reads
   * @returns {Promise<{tables: Word[], columns: Word[], others: Word[]}>}
   */
  async knownFor(text, language, metrics) {
    /** @type {{language: string, kind: string, name: string}[]} */
    const own = await this.#rows("SELECT * FROM sys.vocabulary ORDER BY kind = 'function', length(name), name");
    const others = [
      ...(language === "sql" ? SQL_KEYWORDS.map((name) => ({ name, kind: "keyword" })) : []),
      ...own.filter((word) => word.language === language),
    ]
      .filter(({ name }) => /^[a-z]/i.test(name))
      .map(({ name, kind }) => ({ name, kind, text: kind === "function" || kind === "aggregate" ? `${name}(` : name }));
    if (language === "promql") {
      const names = [
        ...(await this.#labels(metrics, "label/__name__/values", "metric")),
        ...(await this.#labels(metrics, "labels", "label")),
      ];
      return { tables: [], columns: names, others };
    }
    /** @type {TableName[][]} */
    const lists = [
      await this.#rows("SELECT schema_name, table_name FROM sys.tables ORDER BY ALL"),
      await this.#rows("SHOW TABLES FROM sys"),
    ];
    const tables = lists.flat();
    const names = namesIn(text, language);
    const mentioned = tables.filter(
      (table) =>
        names.has(fullName(table).toLowerCase()) ||
        (table.schema_name !== "sys" && names.has(table.table_name.toLowerCase())),
    );
    /** @type {Map<string, Word>} */
    const columns = new Map();
    for (const table of mentioned.slice(0, MOST_TABLES_DESCRIBED)) {
      /** @type {{column_name: string, column_type: string}[]} */
      const described = await this.#rows(`DESCRIBE ${sqlTable(table)}`);
      for (const { column_name, column_type } of described)
        columns.set(column_name, nameWord([column_name], column_type.toLowerCase(), language));
    }
    return {
      tables: tables.map((table) => nameWord([table.schema_name, table.table_name], "table", language)),
      columns: [...columns.values()],
      others,
    };
  }

  /**
   * @template Row
   * @param {string} sql
   * @returns {Promise<Row[]>}
   */
  #rows(sql) {
    return this.#once(sql, () => records(sql, this.#signal));
  }

  /**
   * @param {string} metrics
   * @param {string} list
   * @param {string} kind
   * @returns {Promise<Word[]>}
   */
  async #labels(metrics, list, kind) {
    const names = metrics
      ? await this.#once(`${list} ${metrics}`, () => prometheusNames(metrics, list, this.#signal))
      : [];
    return names.map((name) => ({
      name,
      kind,
      text: /^[A-Za-z_][\w:]*$/.test(name)
        ? name
        : kind === "metric"
          ? `{${JSON.stringify(name)}}`
          : JSON.stringify(name),
    }));
  }

  /**
   * @template Item
   * @param {string} key
   * @param {() => Promise<Item[]>} read
   * @returns {Promise<Item[]>} none if they cannot be read, since the editor works without them
   */
  #once(key, read) {
    if (!this.#lists.has(key))
      this.#lists.set(
        key,
        read().catch(() => []),
      );
    return /** @type {Promise<Item[]>} */ (this.#lists.get(key));
  }
}
