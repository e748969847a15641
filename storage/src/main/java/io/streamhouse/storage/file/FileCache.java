package io.streamhouse.storage.file;

import io.streamhouse.storage.lake.LakeScan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Puts lake files where an engine that reads only local disk can find them. Safe to share between threads. */
public interface FileCache {
    /** Local files, in the order asked for, which stay until this is closed. */
    interface Lease extends AutoCloseable {
        List<Path> paths();

        @Override
        void close();
    }

    Lease lease(List<LakeScan.DataFile> files) throws IOException;
}
