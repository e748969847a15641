package io.streamhouse.sql.write;

/** What a statement asks for one key. */
enum Action {
    INSERT,
    UPSERT,
    UPDATE,
    DELETE,
    /** The half of an update that takes a row away from its old key. An insert is the other. */
    LEAVE;

    boolean removes() {
        return this == DELETE || this == LEAVE;
    }
}
