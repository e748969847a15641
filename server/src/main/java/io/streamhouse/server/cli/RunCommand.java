package io.streamhouse.server.cli;

import io.streamhouse.server.config.Config;
import io.streamhouse.server.roles.RoleName;
import io.streamhouse.server.roles.RoleProcess;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "run",
        sortOptions = false,
        header = "Run one role of a cluster in the foreground.",
        description =
                "It waits for the roles that it needs, and answers GET /v1/health on its first port with 200 when it is ready. Ctrl-C or SIGTERM stops it cleanly. Logs go to standard output.",
        footerHeading = "%nExamples:%n",
        footer = "  streamhouse run tablet --data /srv/tablet --config cluster.conf")
final class RunCommand implements Callable<Integer> {
    private final Console console;

    @Parameters(paramLabel = "ROLE", description = "One of ${COMPLETION-CANDIDATES}.")
    private RoleName role = RoleName.SERVER;

    @Mixin
    private final ProcessOptions options = new ProcessOptions();

    RunCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws Exception {
        int port = options.port();
        Config config = Config.load(options.config(), System.getenv());
        StopRequest stop = new StopRequest();
        RoleProcess process = RoleProcess.start(role, config, options.directory(console), port);
        try (process) {
            stop.startListening();
            stop.await();
        }
        return 0;
    }
}
