import { identify } from "./server/identity.js";
import { forgetToken, obtainToken } from "./server/token.js";
import { showFrame } from "./shell/frame.js";
import { askForToken, redeemLink } from "./shell/sign-in.js";
import { applyTheme } from "./shell/theme.js";

applyTheme();

// A link that is pasted into an open tab changes only the fragment.
addEventListener("hashchange", () => {
  if (location.hash.startsWith("#code=")) location.reload();
});

/** @type {unknown} */
let failure = await redeemLink();
/** @type {import("./server/identity.js").Identity | undefined} */
let identity;
if (await obtainToken()) {
  identity = await identify().catch((/** @type {unknown} */ error) => {
    failure = error;
    return undefined;
  });
}
showFrame(identity ?? (await askForToken(failure)), () => {
  forgetToken();
  location.reload();
});
