package io.streamhouse.catalog.table;

/** A column. Its id is never reused within its table, and names it wherever its name cannot be used. */
public record Column(int id, String name, DataType type) {}
