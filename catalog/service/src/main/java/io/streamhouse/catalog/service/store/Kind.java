package io.streamhouse.catalog.service.store;

/** The store's tables. Each row is an id and a JSON document. */
enum Kind {
    GLOBALS("globals"),
    SOURCE("sources"),
    TABLE("tables"),
    LAKE("lakes"),
    OBJECT("objects"),
    ACCESS("access"),
    /** By source id, without the points: those change one at a time. */
    CUT("cuts"),
    /** By table id. */
    POINT("points"),
    /** By table id, and a name: a table has any number. */
    NOTES("notes"),
    /** By table id. */
    TIMELINE("timelines");

    final String table;

    Kind(String table) {
        this.table = table;
    }

    /** Whether its documents may hold a password, and so are encrypted. */
    boolean isSealed() {
        return this == SOURCE || this == OBJECT;
    }
}
