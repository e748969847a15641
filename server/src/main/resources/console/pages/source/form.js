import { html } from "../../view/dom.js";
import { field, input } from "../../view/parts.js";

/** @import {Draft} from "./statement.js" */

/** @type {{kind: Draft["kind"], title: string, example: string}[]} */
const KINDS = [
  { kind: "POSTGRES", title: "Postgres", example: "postgresql://host:5432/database" },
  { kind: "MYSQL", title: "MySQL", example: "mysql://host:3306/database" },
  { kind: "KAFKA", title: "Kafka", example: "kafka://host:9092/topic" },
];

/**
 * @param {string[]} values
 * @returns {HTMLSelectElement}
 */
function choice(values) {
  return html(
    "select",
    "",
    values.map((value) => html("option", "", value)),
  );
}

/** @returns {{fields: HTMLElement, read: () => Draft}} */
export function sourceForm() {
  const kind = choice(KINDS.map(({ title }) => title));
  const name = input({ required: true, placeholder: "shop" });
  const url = input({ required: true });
  const user = input({});
  const password = input({ type: "password", autocomplete: "new-password" });
  const tables = html("textarea", { rows: 3, spellcheck: "false", placeholder: "All, also future ones" });
  const format = choice(["json", "debezium-json"]);
  const key = input({ placeholder: "region, id" });
  const lake = choice(["iceberg", "paimon"]);
  const [hot, warm, cold, history] = [
    input({ placeholder: "1s" }),
    input({ placeholder: "5s" }),
    input({ placeholder: "1h" }),
    input({ placeholder: "90d" }),
  ];

  const ofDatabase = field("Tables", tables, "One on each line, as schema.table.");
  const ofTopic = html(
    "div",
    "row",
    field("Format", format),
    field("Key", key, "Without one, JSON messages are appended."),
  );
  const fields = html(
    "div",
    "fields",
    html("div", "row", field("Kind", kind), field("Name", name, "It becomes the tables' schema.")),
    field("URL", url),
    html("div", "row", field("User", user), field("Password", password, "Stored encrypted, and never shown.")),
    ofDatabase,
    ofTopic,
    html(
      "div",
      "row",
      field("Lake", lake),
      field("Hot SLA", hot),
      field("Warm SLA", warm),
      field("Cold SLA", cold),
      field("History", history),
    ),
  );

  const chosen = () => KINDS[kind.selectedIndex];
  function fitKind() {
    url.placeholder = chosen()?.example ?? "";
    ofDatabase.hidden = chosen()?.kind === "KAFKA";
    ofTopic.hidden = !ofDatabase.hidden;
  }
  kind.addEventListener("input", fitKind);
  fitKind();

  /** @returns {Draft} */
  function read() {
    const topic = chosen()?.kind === "KAFKA";
    const options = {
      ...(topic && { format: format.value, key: key.value }),
      lake: lake.selectedIndex > 0 ? lake.value : "",
      hot: hot.value,
      warm: warm.value,
      cold: cold.value,
      history: history.value,
    };
    return {
      name: name.value,
      kind: chosen()?.kind ?? "POSTGRES",
      url: url.value,
      user: user.value,
      password: password.value,
      tables: topic ? "" : tables.value,
      options: Object.entries(options),
    };
  }

  return { fields, read };
}
