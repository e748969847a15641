package io.streamhouse.server.cli;

import io.streamhouse.catalog.Json;
import io.streamhouse.server.Platform;
import io.streamhouse.server.console.ConsoleRoutes;
import java.util.UUID;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "console",
        sortOptions = false,
        header = "Print a link that signs you in to the web console.",
        description = "The link holds no token. It works once, within 10 minutes.",
        footerHeading = "%nExamples:%n",
        footer = {"  streamhouse console", "  streamhouse console --demo", "  xdg-open \"$(streamhouse console)\""})
final class ConsoleCommand implements Runnable {
    private final Console console;

    @Mixin
    private final ServerOptions server = new ServerOptions();

    ConsoleCommand(Console console) {
        this.console = console;
    }

    @Override
    public void run() {
        console.print(link(server.connect(console)));
    }

    /** For a server that this process runs. What is not a terminal may be a log that others read, so it gets no code. */
    static String welcome(Console console, Platform platform, String options) {
        return console.isTerminal(1)
                ? link(new ServerClient(platform.url(), platform.adminToken(), "Start it again."))
                : platform.url() + "/  (" + console.command() + " console" + options + " gives a link that signs in)";
    }

    private static String link(ServerClient client) {
        String code = client.post(
                ConsoleRoutes.LINKS,
                UUID.randomUUID().toString(),
                0,
                output -> {},
                connection -> Json.MAPPER
                        .readTree(connection.getInputStream())
                        .path("code")
                        .asText());
        return client.url() + "/#code=" + code;
    }
}
