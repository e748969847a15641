import { send } from "../server/client.js";
import { Failure } from "../server/failure.js";
import { identify } from "../server/identity.js";
import { keepToken } from "../server/token.js";
import { html, update } from "../view/dom.js";
import { failureNote, field, input } from "../view/parts.js";

/** @returns {Promise<unknown>} why the sign-in link in the address failed, if there is one and it did */
export async function redeemLink() {
  const code = /^#code=(\w*)/.exec(location.hash)?.[1];
  if (code === undefined) return undefined;
  history.replaceState(null, "", "#/");
  try {
    const response = await send("v1/console/sign-in", { method: "POST", headers: { Authorization: `Bearer ${code}` } });
    /** @type {{token: string}} */
    const { token } = await response.json();
    keepToken(token);
    return undefined;
  } catch (error) {
    return error;
  }
}

/**
 * @param {unknown} earlier the failure that led here, if any
 * @returns {Promise<import("../server/identity.js").Identity>}
 */
export function askForToken(earlier) {
  const token = input({ type: "password", required: true, autocomplete: "current-password" });
  const report = html("div", "", earlier !== undefined && failureNote(earlier));
  return new Promise((resolve) => {
    /** @param {SubmitEvent} event */
    async function submit(event) {
      event.preventDefault();
      try {
        if (!/^[!-~]+$/.test(token.value.trim())) throw new Failure("UNAUTHENTICATED", "The token is not valid", "");
        sessionStorage.clear();
        keepToken(token.value.trim());
        const identity = await identify();
        if (identity) resolve(identity);
      } catch (error) {
        const { code, message, hint } = Failure.of(error);
        sessionStorage.clear();
        update(report, failureNote(new Failure(code, message, code === "UNAUTHENTICATED" ? "" : hint)));
        token.select();
      }
    }

    const help = [
      "Or run ",
      html("code", "", "streamhouse console"),
      " for a link that signs you in. The admin token is in ",
      html("code", "", "admin.token"),
      " in the data directory.",
    ];
    const form = html(
      "form",
      { class: "card", on: { submit } },
      html("h1", "brand", html("img", { src: "console/icon.svg", alt: "" }), "Streamhouse"),
      field("Token", token),
      report,
      html("button", "primary", "Sign in"),
      html("p", "muted", help),
    );
    document.body.replaceChildren(html("main", "sign-in", form));
    token.focus();
  });
}
