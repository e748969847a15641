package io.streamhouse.catalog.table;

import org.jspecify.annotations.Nullable;

/** Something a user should know about how a table, or one column of it, arrives. */
public record Notice(@Nullable String column, String message) {}
