package io.streamhouse.catalog.access;

/** What a grant allows. The names are stored. */
public enum Privilege {
    SELECT,
    INSERT,
    UPDATE,
    DELETE,
    /** Tables and streams in a schema; in a workspace also schemas, sources, functions, sinks and reflexes. */
    CREATE,
    /** Every other privilege, and to alter, drop and grant. Whoever creates something has this on it. */
    MANAGE
}
