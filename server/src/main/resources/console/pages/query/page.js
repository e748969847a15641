import { openDialog } from "../../shell/dialog.js";
import { takeOfferedStatement } from "../../shell/links.js";
import { html, update } from "../../view/dom.js";
import { button, empty, named, switcher } from "../../view/parts.js";
import { Answer } from "./answer.js";
import { Controls } from "./controls.js";
import { draftIn, keepDraft, keepRecent, lastLanguage, recentIn } from "./drafts.js";
import { Editor } from "./editor.js";
import { ask, follow } from "./live.js";
import { requireRunnable } from "./requests.js";
import { Vocabulary } from "./vocabulary.js";

/** @import {Language} from "../../text/tokens.js" */

/** @type {[Language, string][]} */
const LANGUAGES = [
  ["sql", "SQL"],
  ["kql", "KQL"],
  ["promql", "PromQL"],
];

/** @type {Record<Language, string>} */
const EXAMPLES = {
  sql: "SELECT status, count(*) FROM shop.orders GROUP BY ALL",
  kql: "shop.orders | summarize count() by status",
  promql: "sum by (job) (rate(http_requests_total[5m]))",
};

/** @param {import("../../shell/router.js").Visit} visit */
export function showQuery({ main, signal }) {
  const vocabulary = new Vocabulary(signal);
  const controls = new Controls();
  const editor = new Editor((text) => vocabulary.knownFor(text, language, controls.read().metrics));
  const answer = new Answer();
  const languages = html("div");
  const live = html("input", {
    type: "checkbox",
    role: "switch",
    on: { change: () => (live.checked ? start() : stop()) },
  });
  const go = button("Run", () => (running ? stop() : start()), { class: "primary run" });
  const actions = html("div", "aside", html("label", "line", live, "Live"), button("Recent", showRecent), go);
  const sheet = html(
    "section",
    { class: "card sheet", "aria-label": "Editor" },
    html("header", "", languages, controls.element, actions),
    editor.element,
  );
  main.append(html("h1", "unseen", "Query"), sheet, answer.element);

  let language = lastLanguage();
  /** @type {AbortController | undefined} */
  let running;

  /**
   * @param {Language} next
   * @param {string} [text]
   */
  function open(next, text = draftIn(next)) {
    stop();
    language = next;
    keepDraft(next, text);
    editor.load(next, text);
    editor.area.placeholder = EXAMPLES[next];
    answer.form = next === "promql" ? "chart" : "grid";
    update(languages, switcher("Language", LANGUAGES, next, open));
    controls.fit(next, signal).catch((error) => answer.fail(error, true));
  }

  /** @param {AbortController | undefined} next */
  function setRunning(next) {
    running?.abort();
    running = next;
    go.textContent = next ? "Stop" : "Run";
  }

  function stop() {
    if (running) answer.stop();
    setRunning(undefined);
  }

  async function start() {
    const question = { language, text: editor.chosenText(), ...controls.read() };
    if (!question.text.trim()) return;
    const own = new AbortController();
    const until = AbortSignal.any([signal, own.signal]);
    const began = performance.now();
    /** @type {import("./live.js").Watcher} */
    const watcher = {
      answered: (result) => answer.show(result, performance.now() - began),
      failed: (failure, last) => {
        answer.fail(failure, last);
        if (last) setRunning(undefined);
      },
    };
    editor.close();
    keepRecent(language, question.text);
    setRunning(own);
    answer.begin(live.checked);
    try {
      requireRunnable(question, live.checked);
      if (live.checked) return follow(question, until, watcher);
      const result = await ask(question, until);
      watcher.answered(result);
      if (result.settings) controls.adopt(result.settings);
      if (!result.tier) vocabulary.forget();
    } catch (error) {
      if (!until.aborted) answer.fail(error, true);
    }
    if (running === own) setRunning(undefined);
  }

  function showRecent() {
    const choices = recentIn(language).map((text) =>
      button(named(text), () => {
        dialog.close();
        open(language, text);
        editor.area.focus();
      }),
    );
    const dialog = openDialog(
      "Recent queries",
      html("h2", "", "Recent queries"),
      choices.length > 0 ? html("div", "menu recent", choices) : empty("This tab has run none yet."),
    );
  }

  editor.area.addEventListener("input", () => keepDraft(language, editor.area.value));
  /** @param {KeyboardEvent} event */
  function runByKey(event) {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey || event.target instanceof HTMLInputElement)) return;
    event.preventDefault();
    void start();
  }
  main.addEventListener("keydown", runByKey, { signal });

  const offered = takeOfferedStatement();
  if (offered !== undefined) keepRecent("sql", draftIn("sql"));
  open(offered === undefined ? language : "sql", offered);
  editor.area.focus();
}
