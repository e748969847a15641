package io.streamhouse.catalog.read;

/** Who asks, and in which workspace. */
public record Principal(String name, String workspace) {}
