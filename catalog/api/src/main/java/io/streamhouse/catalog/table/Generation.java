package io.streamhouse.catalog.table;

/**
 * One life of a table's rows, and its schema at some cut: one hot table, whose changelog starts empty at offset 0.
 * A copy or a TRUNCATE starts a new one. Ids only grow, across all tables.
 */
public record Generation(long id, TableSchema schema) {}
