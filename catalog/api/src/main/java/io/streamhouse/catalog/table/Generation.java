package io.streamhouse.catalog.table;

/**
 * One life of a table's rows: one hot table with one schema, whose changelog starts empty at offset 0. A copy or a
 * TRUNCATE starts a new one. Ids only grow, across all tables.
 */
public record Generation(long id, TableSchema schema) {}
