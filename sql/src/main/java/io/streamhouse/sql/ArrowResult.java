package io.streamhouse.sql;

import io.streamhouse.catalog.StreamhouseException;
import java.io.IOException;

/** A result that can be read as Arrow batches, in place of rows. Arrow's classes are the caller's to bring, so they go unnamed. */
public interface ArrowResult {
    /** Takes a {@code BufferAllocator} and gives an {@code ArrowReader}, which must be closed before the result is. */
    Object reader(Object allocator, int batchRows);

    /** Words a failure of that reader for the user. */
    StreamhouseException failure(IOException ofReader);
}
