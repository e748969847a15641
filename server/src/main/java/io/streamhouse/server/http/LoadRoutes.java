package io.streamhouse.server.http;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Spelling;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Shares;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.server.load.FileLoad;
import io.streamhouse.server.load.LoadOptions;
import io.streamhouse.server.load.Upload;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.write.TableLoader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code POST /v1/load}, whose body is a file, and {@code GET /v1/loads/ID}, which says how far that is. */
public final class LoadRoutes {
    private static final int MAX_LOADS = 4;
    private static final String NAME = "(?:([^.\"]++)|\"((?:[^\"]|\"\")++)\")";
    private static final Pattern TABLE = Pattern.compile("(?:" + NAME + "\\.)?" + NAME);
    private static final List<String> PARAMETERS = Stream.concat(
                    Stream.of("table", "check"), LoadOptions.NAMES.stream())
            .toList();

    private record LoadId(Principal principal, String id) {}

    private final TableLoader tables;
    private final Path scratch;
    private final Semaphore places = new Semaphore(MAX_LOADS);
    private final Map<LoadId, FileLoad> running = new ConcurrentHashMap<>();

    private final Shares shares;

    private LoadRoutes(TableLoader tables, Path scratch, Shares shares) {
        this.shares = shares;
        this.tables = tables;
        this.scratch = scratch;
    }

    /** Uploads are kept in the scratch directory while they are loaded. */
    public static void add(HttpServer http, TableLoader tables, Path scratch) {
        LoadRoutes routes = new LoadRoutes(tables, scratch, new Shares(MAX_LOADS, "loads", http::hasShare));
        http.route("POST", "/v1/load", routes::load);
        http.route("GET", "/v1/loads/*", routes::status);
    }

    private void load(Exchange exchange) throws IOException {
        Map<String, List<String>> parameters = exchange.parameters();
        for (String name : parameters.keySet()) {
            if (!PARAMETERS.contains(name)) {
                throw invalid(
                        name.matches("[\\w-]{1,40}") ? "There is no parameter " + name : "There is no such parameter",
                        Spelling.suggest(
                                name, PARAMETERS, "The parameters are " + String.join(", ", PARAMETERS) + "."));
            }
        }
        LoadOptions options = LoadOptions.parse(name -> parameters.getOrDefault(name, List.of()));
        FileLoad load =
                new FileLoad(tables, Session.of(exchange.principal()), table(exchange.parameter("table")), options);
        LoadId id = new LoadId(
                exchange.principal(),
                Objects.requireNonNullElseGet(
                        exchange.header("X-Query-Id"), () -> UUID.randomUUID().toString()));
        Shares.Place place = shares.take(exchange.principal());
        if (!places.tryAcquire()) {
            place.close();
            throw new StreamhouseException(
                    ErrorCode.TOO_MANY_QUERIES,
                    MAX_LOADS + " loads are running already",
                    "Try again when one has ended.");
        }
        FileLoad.Report report;
        try (place;
                Upload upload = new Upload(scratch)) {
            String check = exchange.parameter("check");
            String length = Objects.requireNonNullElse(check != null ? check : exchange.header("Content-Length"), "0");
            if (!length.matches("\\d{1,18}")) {
                throw invalid("check is not a number", "Give it the size of the file in bytes.");
            }
            upload.requireRoom(Long.parseLong(length));
            if (check != null) {
                return;
            }
            running.put(id, load);
            upload.receive(exchange.stream());
            Cancellation cancellation = exchange.whenClientLeaves();
            report = load.run(upload.contents(cancellation), cancellation);
        } finally {
            running.remove(id, load);
            places.release();
        }
        exchange.send(report);
    }

    private void status(Exchange exchange) throws IOException {
        FileLoad load = running.get(new LoadId(exchange.principal(), exchange.rest()));
        if (load == null) {
            throw new StreamhouseException(
                    ErrorCode.NOT_FOUND,
                    "You have no load running with that id",
                    "A load's id is the X-Query-Id of its request.");
        }
        exchange.send(load.status());
    }

    /** A table as a request names it: {@code schema.table}, with double quotes where need be. */
    public static TableReference table(@Nullable String text) {
        Matcher parts = TABLE.matcher(Objects.requireNonNullElse(text, ""));
        if (!parts.matches()) {
            throw invalid(
                    "The table is not named as schema.table",
                    "Give a name such as app.people. A part with a dot in it goes in double quotes.");
        }
        return new TableReference(name(parts, 1), requireNonNull(name(parts, 3)));
    }

    private static @Nullable String name(Matcher parts, int group) {
        String quoted = parts.group(group + 1);
        return quoted != null ? quoted.replace("\"\"", "\"") : parts.group(group);
    }

    private static StreamhouseException invalid(String message, String hint) {
        return new StreamhouseException(ErrorCode.INVALID_OPTION, message, hint);
    }
}
