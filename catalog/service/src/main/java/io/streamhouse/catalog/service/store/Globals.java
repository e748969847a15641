package io.streamhouse.catalog.service.store;

/** What the catalog stores once. Every id, of whatever kind, comes from the one counter. */
public record Globals(long lastId, boolean tieringPaused) {}
