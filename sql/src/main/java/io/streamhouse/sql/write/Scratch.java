package io.streamhouse.sql.write;

import java.nio.file.Path;

/** Where a statement's rows wait: in a directory, once one stage of it holds more than so many bytes of them. */
public record Scratch(Path directory, long memoryBytes) {}
