/** @typedef {"here" | "away" | "signed out"} Presence */

/** @type {Presence} */
let presence = "here";
let lastHeard = Date.now();
/** @type {(presence: Presence, lastHeard: number) => void} */
let listener = () => {};

/** @param {typeof listener} next is told of each change from now on */
export function watchPresence(next) {
  presence = "here";
  listener = next;
}

/** @param {Presence} now what the latest request showed */
export function notePresence(now) {
  if (now === "here") lastHeard = Date.now();
  if (now !== presence && presence !== "signed out") {
    presence = now;
    listener(now, lastHeard);
  }
}

/** @returns {Presence} */
export function currentPresence() {
  return presence;
}
