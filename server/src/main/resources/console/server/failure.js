/** The code of a failure to get any answer. The others are the server's own. */
export const AWAY = "AWAY";

/** What the server refused, or what the console itself cannot do. */
export class Failure extends Error {
  /**
   * @param {string} code
   * @param {string} message
   * @param {string} hint
   */
  constructor(code, message, hint) {
    super(message);
    this.code = code;
    this.hint = hint;
  }

  /**
   * @param {unknown} thrown
   * @returns {Failure}
   */
  static of(thrown) {
    return thrown instanceof Failure
      ? thrown
      : new Failure("CONSOLE_ERROR", String(thrown), "This is a bug in the console.");
  }

  /** @returns {Failure} */
  static away() {
    return new Failure(AWAY, "The server does not answer", "Check that it is running, and try again.");
  }

  /**
   * @param {ErrorBody} body
   * @returns {Failure}
   */
  static from({ error, errorType }) {
    if (typeof error === "string") return new Failure(errorType ?? "error", error, "");
    return error ? new Failure(error.code, error.message, error.hint) : Failure.away();
  }
}

/**
 * In Streamhouse's form, or in Prometheus's.
 * @typedef {{error?: string | {code: string, message: string, hint: string}, errorType?: string}} ErrorBody
 */
