import { tokenize } from "../../text/tokens.js";
import { html, update } from "../../view/dom.js";
import { named } from "../../view/parts.js";
import { complete, SQL_KEYWORDS } from "./completion.js";

/** @import {Language, Token} from "../../text/tokens.js" */
/** @import {Word} from "./completion.js" */

const LONGEST_COLOURED = 20_000;
const KEYWORDS = new Set(SQL_KEYWORDS);

/** A text area over a coloured copy of its text, with a list of completions at the caret. Tab leaves it, unless that list is open. */
export class Editor {
  area = html("textarea", {
    "aria-label": "Query",
    "aria-autocomplete": "list",
    "aria-controls": "completions",
    spellcheck: "false",
    autocapitalize: "off",
    wrap: "off",
  });
  #colours = html("pre", { "aria-hidden": "true" });
  #list = html("ul", {
    id: "completions",
    class: "options",
    role: "listbox",
    "aria-label": "Completions",
    tabindex: -1,
    hidden: true,
  });
  element = html("div", "editor", this.#colours, this.area, this.#list);
  /** @type {Language} */
  #language = "sql";
  /** @type {Word[]} */
  #words = [];
  #from = 0;
  #chosen = 0;
  /** Whether the arrows have been used, so that Enter means the chosen word and not a new line. */
  #steered = false;
  #turn = 0;
  #known;

  /** @param {(text: string) => Promise<Parameters<typeof complete>[2]>} known gives the words that may be offered */
  constructor(known) {
    this.#known = known;
    this.area.addEventListener("input", (event) => {
      this.#colour();
      const typing =
        event instanceof InputEvent &&
        (event.inputType === "insertText" || (event.inputType === "deleteContentBackward" && !this.#list.hidden));
      if (typing) void this.#offer(false);
      else this.close();
    });
    this.area.addEventListener("scroll", () => this.#colours.scrollTo(this.area.scrollLeft, this.area.scrollTop));
    this.area.addEventListener("keydown", (event) => this.#takes(event) && event.preventDefault());
    for (const type of ["blur", "click"]) this.area.addEventListener(type, () => this.close());
    // The text area keeps the focus.
    this.#list.addEventListener("mousedown", (event) => event.preventDefault());
  }

  /**
   * @param {Language} language
   * @param {string} text
   */
  load(language, text) {
    this.#language = language;
    this.area.value = text;
    this.#colour();
    this.close();
  }

  /** @returns {string} the selection, or else all of the text */
  chosenText() {
    return this.area.value.slice(this.area.selectionStart, this.area.selectionEnd).trim() || this.area.value;
  }

  close() {
    this.#turn++;
    this.#list.hidden = true;
    this.area.removeAttribute("aria-activedescendant");
  }

  #colour() {
    const text = this.area.value;
    const tokens = text.length > LONGEST_COLOURED ? undefined : tokenize(text, this.#language);
    const pieces = tokens?.map((token, index) =>
      token.kind === "space" ? token.text : html("span", this.#colourOf(token, tokens, index), token.text),
    );
    update(this.#colours, pieces ?? text, "\n\n");
  }

  /**
   * @param {Token} token
   * @param {Token[]} tokens
   * @param {number} index
   * @returns {string}
   */
  #colourOf({ kind, text }, tokens, index) {
    if (kind !== "word") return `is-${kind}`;
    const keyword =
      this.#language === "sql"
        ? KEYWORDS.has(text.toUpperCase()) && tokens[index - 1]?.text !== "."
        : /^(by|and|or|on|let|without|offset|unless)$/.test(text) ||
          tokens[index - 1]?.text === "|" ||
          tokens[index - 2]?.text === "|";
    return keyword ? "is-keyword" : tokens[index + 1]?.text === "(" ? "is-function" : "";
  }

  /** @param {boolean} asked whether by its key, and not by typing */
  async #offer(asked) {
    const turn = ++this.#turn;
    const known = await this.#known(this.area.value.slice(0, LONGEST_COLOURED));
    if (turn !== this.#turn) return;
    const before = this.area.value.slice(0, this.area.selectionStart);
    const { from, typed, words } = complete(before, this.#language, known);
    if (words.length === 0 || (!asked && (typed.length < 2 || words[0]?.name.toLowerCase() === typed.toLowerCase())))
      return this.close();
    [this.#from, this.#words, this.#steered] = [from, words, asked];
    const lines = before.slice(0, from).split("\n");
    this.#list.style.setProperty("--line", String(lines.length));
    this.#list.style.setProperty("--column", String(lines.at(-1)?.length));
    this.#list.style.setProperty("--scrolled-left", `${this.area.scrollLeft}px`);
    this.#list.style.setProperty("--scrolled-top", `${this.area.scrollTop}px`);
    this.#list.hidden = false;
    this.#choose(0);
  }

  /** @param {number} index */
  #choose(index) {
    this.#chosen = (index + this.#words.length) % this.#words.length;
    const options = this.#words.map((word, at) =>
      html(
        "li",
        {
          id: `word-${at}`,
          role: "option",
          "aria-selected": String(at === this.#chosen),
          on: { click: () => this.#insert(word) },
        },
        named(word.name),
        html("small", "", word.kind),
      ),
    );
    update(this.#list, options);
    this.area.setAttribute("aria-activedescendant", `word-${this.#chosen}`);
    this.#list.children[this.#chosen]?.scrollIntoView({ block: "nearest" });
  }

  /** @param {Word | undefined} word */
  #insert(word) {
    this.area.selectionStart = this.#from;
    // Unlike its successors, this call leaves the text's undo history whole.
    document.execCommand("insertText", false, word?.text);
    this.close();
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {boolean} whether the key was for completion
   */
  #takes({ key, ctrlKey, metaKey, shiftKey, isComposing }) {
    if (key === " " && ctrlKey) {
      void this.#offer(true);
    } else if (this.#list.hidden || isComposing || ctrlKey || metaKey || shiftKey) {
      return false;
    } else if (key === "ArrowDown" || key === "ArrowUp") {
      this.#steered = true;
      this.#choose(this.#chosen + (key === "ArrowUp" ? -1 : 1));
    } else if (key === "Tab" || (key === "Enter" && this.#steered)) {
      this.#insert(this.#words[this.#chosen]);
    } else {
      if (key.length > 1 && key !== "Backspace") this.close();
      return key === "Escape";
    }
    return true;
  }
}
