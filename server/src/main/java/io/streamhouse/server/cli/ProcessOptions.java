package io.streamhouse.server.cli;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of the commands that run servers. */
final class ProcessOptions {
    private static final int HIGHEST_PORT = 0x10000 - StartCommand.PORTS;

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "Where everything is kept. Default: STREAMHOUSE_DATA, else ~/.streamhouse.")
    private @Nullable Path data;

    @Option(
            names = "--port",
            paramLabel = "N",
            description = "The HTTP port; the 19 after it are used too. Default: ${DEFAULT-VALUE}.")
    private int port = ServerOptions.DEFAULT_PORT;

    @Option(names = "--config", paramLabel = "FILE", description = "A configuration file.")
    private @Nullable Path config;

    int port() {
        if (port < 1 || port > HIGHEST_PORT) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "--port " + port + " is not between 1 and " + HIGHEST_PORT,
                    "Give the first of " + StartCommand.PORTS + " free ports, such as " + ServerOptions.DEFAULT_PORT
                            + ".");
        }
        return port;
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
