package io.streamhouse.connectors.flink.stream;

/** What becomes of a stream's row whose event time is behind the watermark. It is counted either way. */
public enum LateRows {
    KEEP,
    DROP
}
