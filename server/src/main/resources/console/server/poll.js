import { Failure } from "./failure.js";
import { currentPresence } from "./presence.js";

/** A round is followed by a pause this many times as long, so a large or busy server is asked less often. */
const PAUSE_PER_WORK = 20;
const LONGEST_PAUSE_MILLIS = 30_000;
const RETRY_MILLIS = 2_000;
const SOON_MILLIS = 250;

/**
 * Runs rounds one after the other while the tab can be seen, until the signal.
 * @param {AbortSignal} signal
 * @param {number} leastPauseMillis
 * @param {() => Promise<void>} round
 * @param {(failure: Failure | undefined) => void} ended is told how each round went
 * @returns {() => void} asks for the next round soon
 */
export function poll(signal, leastPauseMillis, round, ended) {
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  let running = false;
  let wanted = false;
  let lastMillis = 0;

  /** @param {number} millis */
  function schedule(millis) {
    clearTimeout(timer);
    timer = setTimeout(next, millis);
  }

  async function next() {
    if (running || signal.aborted || document.hidden || currentPresence() === "signed out") return;
    running = true;
    wanted = false;
    const started = performance.now();
    const failure = await round().then(() => undefined, Failure.of);
    running = false;
    if (signal.aborted) return;
    ended(failure);
    // One slow round, such as a server's first, is no reason to slow down.
    const millis = performance.now() - started;
    const pause = Math.max(
      leastPauseMillis,
      Math.min(LONGEST_PAUSE_MILLIS, PAUSE_PER_WORK * Math.min(millis, lastMillis)),
    );
    lastMillis = millis;
    if (wanted) schedule(SOON_MILLIS);
    else if (currentPresence() === "away") schedule(RETRY_MILLIS);
    else schedule(failure ? leastPauseMillis : pause);
  }

  function soon() {
    wanted = true;
    schedule(SOON_MILLIS);
  }

  document.addEventListener("visibilitychange", soon, { signal });
  schedule(0);
  return soon;
}
