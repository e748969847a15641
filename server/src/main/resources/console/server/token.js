// The token lasts as long as its tab. A new tab asks the open ones for it.

const TOKEN = "token";
const WORKSPACE = "workspace";
const ASKING_MILLIS = 150;

/** @type {BroadcastChannel | undefined} */
let tabs;

/** @returns {Promise<boolean>} whether this tab has a token now */
export function obtainToken() {
  return new Promise((resolve) => {
    tabs = new BroadcastChannel("streamhouse");
    let asked = !sessionStorage.getItem(TOKEN);
    let gaveUp = false;
    tabs.onmessage = (/** @type {MessageEvent<{kind: string, token?: string}>} */ { data }) => {
      const own = sessionStorage.getItem(TOKEN);
      if (data.kind === "ask" && own) {
        tabs?.postMessage({ kind: "offer", token: own });
      } else if (data.kind === "offer" && data.token && asked && !own) {
        asked = false;
        keepToken(data.token);
        if (gaveUp) location.reload();
        resolve(true);
      } else if (data.kind === "forget" && data.token === own) {
        sessionStorage.clear();
        location.reload();
      }
    };
    if (!asked) return resolve(true);
    tabs.postMessage({ kind: "ask" });
    setTimeout(() => {
      gaveUp = true;
      resolve(false);
    }, ASKING_MILLIS);
  });
}

/** @param {string} token */
export function keepToken(token) {
  if (token !== sessionStorage.getItem(TOKEN)) sessionStorage.clear();
  sessionStorage.setItem(TOKEN, token);
}

/** With all else that the tab remembers, and in the other tabs that have the same token. */
export function forgetToken() {
  tabs?.postMessage({ kind: "forget", token: sessionStorage.getItem(TOKEN) });
  sessionStorage.clear();
}

/** @param {string} name */
export function enterWorkspace(name) {
  sessionStorage.setItem(WORKSPACE, name);
}

/** @returns {string} what follows "Bearer" */
export function credential() {
  const workspace = sessionStorage.getItem(WORKSPACE);
  const token = sessionStorage.getItem(TOKEN) ?? "";
  // A token that was entered with a workspace gives way to the one that was chosen since.
  return workspace ? `${token.replace(/@[a-z_]\w*$/, "")}@${workspace}` : token;
}
