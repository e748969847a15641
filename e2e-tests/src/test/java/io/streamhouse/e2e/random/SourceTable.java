package io.streamhouse.e2e.random;

import java.util.List;

/** A table as the source's own catalog has it. */
record SourceTable(String name, List<Field> fields, boolean partitioned) {
    /** Starts the names of tables that get no DDL, so that no new copy can hide what the log got wrong. */
    static final String CALM = "calm";

    /** Starts the names of tables that get only such DDL as is mostly followed in place, for the same reason. */
    static final String GENTLE = "gentle";

    /** A column. */
    record Field(String name, SourceType type, boolean inKey) {}

    boolean calm() {
        return name.startsWith(CALM);
    }

    boolean gentle() {
        return name.startsWith(GENTLE);
    }

    boolean keyed() {
        return fields.stream().anyMatch(Field::inKey);
    }
}
