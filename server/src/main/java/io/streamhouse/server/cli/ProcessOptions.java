package io.streamhouse.server.cli;

import io.streamhouse.server.config.Ports;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of the commands that run servers. */
final class ProcessOptions {
    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "Where everything is kept. Default: STREAMHOUSE_DATA, else ~/.streamhouse.")
    private @Nullable Path data;

    @Option(
            names = "--port",
            paramLabel = "N",
            description = "The HTTP port; the 19 after it are used too. Default: ${DEFAULT-VALUE}.")
    private int port = Ports.USUAL_FIRST;

    @Option(names = "--config", paramLabel = "FILE", description = "A configuration file.")
    private @Nullable Path config;

    int port() {
        return new Ports(port).first();
    }

    Path directory(Console console) {
        return DataDirectory.orDefault(data, console).path();
    }

    boolean namesDirectory() {
        return data != null;
    }

    @Nullable
    Path config() {
        return config;
    }
}
