import { promptly, send } from "../server/client.js";
import { poll } from "../server/poll.js";
import { watchPresence } from "../server/presence.js";
import { enterWorkspace } from "../server/token.js";
import { timeOfDay } from "../text/figures.js";
import { html, update } from "../view/dom.js";
import { button, named } from "../view/parts.js";
import { openFinder } from "./finder.js";
import { listenForKeys, showKeys } from "./keys.js";
import { address, PAGES } from "./links.js";
import { route } from "./router.js";
import { currentTheme, nextTheme } from "./theme.js";

/** @import {Identity} from "../server/identity.js" */

const HEALTH_MILLIS = 10_000;

/**
 * What stands around every page.
 * @param {Identity} identity
 * @param {() => void} signOut
 */
export function showFrame(identity, signOut) {
  const main = html("main", { tabindex: -1 });
  const links = html("nav", { "aria-label": "Pages" });
  const banner = html("div", { class: "banner", role: "status" });
  const theme = button(`Theme: ${currentTheme()}`, () => {
    nextTheme();
    theme.textContent = `Theme: ${currentTheme()}`;
  });
  const tools = html(
    "div",
    "tools",
    button(["Find a table", html("kbd", "", "/")], openFinder, { class: "find" }),
    workspaceChoice(identity),
    button(named(identity.user_name), () => {}, {
      class: "plain",
      popovertarget: "menu",
      "aria-label": `Menu of ${identity.user_name}`,
    }),
    html(
      "div",
      { id: "menu", class: "menu", popover: true },
      theme,
      button("Keyboard shortcuts", showKeys),
      button("Sign out", signOut),
    ),
  );
  const brand = html(
    "a",
    { class: "brand", href: address() },
    html("img", { src: "console/icon.svg", alt: "" }),
    "Streamhouse",
  );
  const skip = button("Skip to the page", () => main.focus(), { class: "skip" });
  document.body.replaceChildren(html("header", "top", html("div", "bar", skip, brand, links, tools), banner), main);

  watchPresence((presence, lastHeard) => {
    document.body.classList.toggle("stale", presence !== "here");
    update(
      banner,
      presence === "away" &&
        html(
          "p",
          "",
          html("strong", "", "The server is away. "),
          `This is what it last said, at ${timeOfDay(lastHeard)} UTC. Trying again…`,
        ),
      presence === "signed out" &&
        html(
          "p",
          "",
          html("strong", "", "Your token is no longer valid. "),
          button("Sign in again", signOut, { class: "small" }),
        ),
    );
  });
  // For the pages that ask nothing by themselves.
  const checkHealth = async () => {
    await promptly((signal) => send("v1/health", { signal }).then((response) => response.text()));
  };
  poll(new AbortController().signal, HEALTH_MILLIS, checkHealth, () => {});
  listenForKeys();
  route(main, identity, (current) => {
    update(
      links,
      PAGES.map(({ path, title }) =>
        html("a", { href: address(path), "aria-current": path === current && "page" }, title),
      ),
    );
  });
}

/**
 * @param {Identity} identity
 * @returns {HTMLElement | false}
 */
function workspaceChoice({ workspace, workspaces }) {
  const names = [...new Set([...(workspaces ?? []), workspace])];
  const select = html(
    "select",
    { "aria-label": "Workspace" },
    names.map((name) => html("option", { selected: name === workspace }, name)),
  );
  select.addEventListener("change", () => {
    enterWorkspace(select.value);
    history.replaceState(null, "", address());
    location.reload();
  });
  return names.length > 1 && select;
}
