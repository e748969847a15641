package io.streamhouse.server.runtime.fluss;

import io.streamhouse.server.runtime.FatalErrors;
import org.apache.fluss.config.ConfigOptions;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.fs.FsPath;
import org.apache.fluss.server.coordinator.CoordinatorServer;

/** Fluss's coordinator, without the shutdown hook and the signal handlers that it would install. */
@SuppressWarnings("try") // The inherited close() is never called.
public final class Coordinator extends CoordinatorServer {
    private final FatalErrors fatal;

    public Coordinator(Configuration options, FatalErrors fatal) {
        super(options);
        this.fatal = fatal;
    }

    @Override
    public void start() throws Exception {
        remoteFileSystem = new FsPath(conf.get(ConfigOptions.REMOTE_DATA_DIR)).getFileSystem();
        startServices();
    }

    @Override
    public void onFatalError(Throwable failure) {
        fatal.report(failure);
    }
}
