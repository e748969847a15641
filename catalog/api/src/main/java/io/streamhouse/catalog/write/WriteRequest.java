package io.streamhouse.catalog.write;

import io.streamhouse.catalog.engine.EngineClient;
import io.streamhouse.catalog.engine.RowFrames;

/**
 * The body of the routes that write. For {@link #WRITE} it is a 32-bit length, this as JSON, and {@link RowFrames} whose
 * flags are those of {@link Change}.
 *
 * @param epoch from {@link #OPEN}, which ignores it and the batch
 */
public record WriteRequest(WriteTarget target, String writer, long epoch, WriteBatch batch) {
    public static final String OPEN = EngineClient.PATH + "write/open";
    public static final String WRITE = EngineClient.PATH + "write";
    /** Takes the batch's time alone. */
    public static final String REACH = EngineClient.PATH + "write/reach";
}
