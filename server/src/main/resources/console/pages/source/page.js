import { run } from "../../server/client.js";
import { address } from "../../shell/links.js";
import { counted } from "../../text/figures.js";
import { valueText } from "../../text/values.js";
import { html, update } from "../../view/dom.js";
import { badge, card, empty, failureNote } from "../../view/parts.js";
import { sourceForm } from "./form.js";
import { sourceClause } from "./statement.js";

/** @import {Value} from "../../server/results.js" */

/** @param {import("../../shell/router.js").Visit} visit */
export function showNewSource({ main, signal, identity }) {
  main.append(html("header", "heading", html("h1", "", "Add a source")));
  if (!identity.may_create) {
    main.append(
      html(
        "section",
        "card",
        empty(`That takes the privilege CREATE on the workspace ${identity.workspace}. An administrator grants it.`),
      ),
    );
    return;
  }
  const { fields, read } = sourceForm();
  const create = html("button", "primary", "Check and add");
  const preview = html("pre", "preview");
  const form = html("form", "", fields, preview, html("footer", "", html("button", "", "Check"), create));
  const checks = html(
    "div",
    { "aria-live": "polite" },
    empty("Checking changes nothing, here or in the source. Each check that fails says how to mend it."),
  );
  main.append(html("div", "halves", card("Source", "", form), card("Checks", "", checks)));
  let busy = false;

  function showStatement() {
    try {
      const draft = read();
      update(preview, draft.name && draft.url && `CREATE ${sourceClause(draft, true)}`);
    } catch {
      // Submitting says what is wrong.
      update(preview);
    }
  }

  /** @param {boolean} add */
  async function check(add) {
    const clause = sourceClause(read(), false);
    update(checks, empty("Checking…"));
    const { rows } = await run(`CHECK ${clause}`, signal);
    const failed = rows.filter(([, state]) => state === "failed").length;
    const list = html("ul", "concerns", rows.map(outcome));
    const verdict =
      failed > 0 ? `${counted(failed, "check")} failed.` : add ? "Adding it…" : "It is ready to be added.";
    update(checks, list, html("footer", failed > 0 ? "late" : "", verdict));
    if (add && failed === 0) {
      await run(`CREATE ${clause}`, signal);
      location.hash = address();
    }
  }

  form.addEventListener("input", showStatement);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (busy) return;
    busy = true;
    await check(event.submitter === create).catch((error) => update(checks, failureNote(error)));
    busy = false;
  });
}

/**
 * @param {Value[]} row of CHECK SOURCE
 * @returns {HTMLElement}
 */
function outcome([name, state, message, hint]) {
  return html(
    "li",
    "",
    html("div", "line", badge(valueText(state)), html("span", "wraps", valueText(name))),
    message !== null && html("p", "", valueText(message)),
    hint !== null && html("p", "muted", valueText(hint)),
  );
}
