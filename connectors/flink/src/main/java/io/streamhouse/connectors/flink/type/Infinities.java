package io.streamhouse.connectors.flink.type;

/** What becomes of an infinite date or timestamp, which Flink does not have. */
public enum Infinities {
    /** Reading one is an error. */
    FAIL,
    /** It is a time that is further off than any other, and is infinite again once it is written back. */
    DISTANT
}
