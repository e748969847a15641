package io.streamhouse.server.runtime.fluss;

import io.streamhouse.server.runtime.Directories;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.fs.FSDataOutputStream;
import org.apache.fluss.fs.FileSystem;
import org.apache.fluss.fs.FileSystemPlugin;
import org.apache.fluss.fs.FsPath;
import org.apache.fluss.fs.local.LocalDataOutputStream;
import org.apache.fluss.fs.local.LocalFileSystem;

/**
 * Local files for Fluss that are synced when closed. Its own are not, so a power cut could tear a snapshot that is
 * already committed, and whose part of the log has been trimmed. Public only for the service loader.
 */
public final class SyncedFileSystemPlugin implements FileSystemPlugin {
    static final String SCHEME = "synced";

    @Override
    public String getScheme() {
        return SCHEME;
    }

    @Override
    public FileSystem create(URI uri, Configuration options) {
        return new SyncedFileSystem();
    }

    private static final class SyncedFileSystem extends LocalFileSystem {
        @Override
        public FSDataOutputStream create(FsPath path, WriteMode mode) throws IOException {
            // Checks the mode, and makes the folders.
            super.create(path, mode).close();
            File file = pathToFile(path);
            return new LocalDataOutputStream(file) {
                private boolean synced;

                @Override
                public void close() throws IOException {
                    super.close();
                    if (!synced) {
                        Directories.sync(file.toPath());
                        Directories.sync(file.getParentFile().toPath());
                        synced = true;
                    }
                }
            };
        }
    }
}
