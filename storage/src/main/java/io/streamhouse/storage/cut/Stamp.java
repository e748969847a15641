package io.streamhouse.storage.cut;

/** The commit that a write belongs to. */
public record Stamp(long position, long timeMicros) {}
