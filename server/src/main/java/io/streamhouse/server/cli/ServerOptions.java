package io.streamhouse.server.cli;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.client.Authorities;
import io.streamhouse.server.DataHome;
import io.streamhouse.server.config.Ports;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which server a client talks to: by its options, else the environment, else the data directory. */
final class ServerOptions {

    @Option(
            names = "--url",
            paramLabel = "URL",
            description = "The server. Default: STREAMHOUSE_URL, else the data directory's server.")
    private @Nullable String url;

    @Option(
            names = "--token",
            paramLabel = "TOKEN",
            description = "Default: STREAMHOUSE_TOKEN, else the data directory's admin token.")
    private @Nullable String token;

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description =
                    "The data directory of a server on this machine. Default: STREAMHOUSE_DATA, else ~/.streamhouse.")
    private @Nullable Path data;

    @Option(
            names = "--ca-file",
            paramLabel = "FILE",
            description = "For https, the authorities to trust, in PEM. Default: STREAMHOUSE_CA_FILE, else Java's own.")
    private @Nullable Path authorities;

    @Option(names = "--demo", description = "Talk to the demo that is running on this machine.")
    private boolean demo;

    ServerClient connect(Console console) {
        ServerClient client = find(console);
        if (client.url().getScheme().equals("https")) {
            Optional.ofNullable(authorities)
                    .or(() -> console.variable("STREAMHOUSE_CA_FILE").map(Path::of))
                    .map(Authorities::read)
                    .ifPresent(client::trust);
        }
        return client;
    }

    /** The port that the server at the URL counts its others from. */
    int firstPort(Console console, URI address) {
        DataDirectory directory = DataDirectory.orDefault(data, console);
        return directory
                .read(DataDirectory.URL_FILE)
                .filter(address.toString()::equals)
                .flatMap(same -> directory.read(DataHome.PORT_FILE))
                .map(Integer::parseInt)
                .orElse(address.getPort());
    }

    private ServerClient find(Console console) {
        if (demo && (data != null || url != null)) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION, "--demo cannot go with --url or --data", "Name one server.");
        }
        DataDirectory directory = demo ? DataDirectory.ofDemo(console) : DataDirectory.orDefault(data, console);
        boolean directoryNamed = url == null && (demo || data != null);
        Optional<String> given = directoryNamed
                ? Optional.empty()
                : Optional.ofNullable(url).or(() -> console.variable("STREAMHOUSE_URL"));
        Optional<String> credential = Optional.ofNullable(token);
        // A token in the environment belongs to the URL beside it.
        if (!demo && !(directoryNamed && console.variable("STREAMHOUSE_URL").isPresent())) {
            credential = credential.or(() -> console.variable("STREAMHOUSE_TOKEN"));
        }
        String start = "Start it with " + console.command()
                + (demo
                        ? " demo"
                        : " start" + (data == null ? "" : " --data " + Console.quote(data.toString()))
                                + ", or name another with --url");
        if (given.isPresent() && credential.isPresent()) {
            return new ServerClient(parse(given.get()), credential.get(), start + ".");
        }
        Optional<URI> local = directory.read(DataDirectory.URL_FILE).map(ServerOptions::parse);
        if (given.isEmpty() && local.isEmpty() && (directoryNamed || credential.isEmpty())) {
            throw new StreamhouseException(
                    ErrorCode.UNAVAILABLE,
                    demo ? "No demo is running" : "No server is running on " + directory.path(),
                    start + ".");
        }
        URI address = given.map(ServerOptions::parse)
                .or(() -> local)
                .orElseGet(() -> parse("127.0.0.1:" + Ports.USUAL_FIRST));
        if (local.equals(Optional.of(address))) {
            credential = credential
                    .or(() -> demo ? Optional.empty() : console.variable("STREAMHOUSE_ADMIN_TOKEN"))
                    .or(() -> directory.read(DataDirectory.TOKEN_FILE));
        }
        return new ServerClient(
                address,
                credential.orElseThrow(() -> new StreamhouseException(
                        ErrorCode.UNAUTHENTICATED,
                        "There is no token for " + address,
                        "Set STREAMHOUSE_TOKEN, or name that server's data directory with --data.")),
                start + ".");
    }

    private static URI parse(String text) {
        String full = (text.contains("://") ? "" : "http://") + text.strip().replaceFirst("/+$", "");
        try {
            URI address = new URI(full.replaceFirst("^http://localhost(?=:|/|$)", "http://127.0.0.1"));
            if (List.of("http", "https").contains(String.valueOf(address.getScheme()))
                    && address.getHost() != null
                    && address.getPort() <= 0xFFFF
                    && address.getUserInfo() == null
                    && address.getQuery() == null
                    && address.getFragment() == null) {
                return address;
            }
            throw notAUrl();
        } catch (URISyntaxException e) {
            throw notAUrl();
        }
    }

    private static StreamhouseException notAUrl() {
        return new StreamhouseException(
                ErrorCode.INVALID_OPTION,
                "The server's URL is not of the form http://host:port",
                "Give Streamhouse's own address, such as http://127.0.0.1:" + Ports.USUAL_FIRST
                        + ". A database's URL goes in CREATE SOURCE.");
    }
}
