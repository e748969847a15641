package io.streamhouse.catalog.history;

/** The times from {@code fromMicros} up to, but without, {@code toMicros}, at which a table's rows are not known. */
public record Gap(long fromMicros, long toMicros) {}
