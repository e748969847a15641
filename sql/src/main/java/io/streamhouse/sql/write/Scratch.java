package io.streamhouse.sql.write;

import java.nio.file.Path;

/**
 * Where a statement's rows wait between its stages.
 *
 * @param memoryBytes past this, a stage's rows go to the directory
 * @param mostBytes past this, the statement is refused
 */
public record Scratch(Path directory, long memoryBytes, long mostBytes) {
    private static final long MEMORY_BYTES = 8 << 20;

    public static Scratch in(Path directory, long diskBytes) {
        return new Scratch(directory, MEMORY_BYTES, Math.max(MEMORY_BYTES, diskBytes));
    }
}
