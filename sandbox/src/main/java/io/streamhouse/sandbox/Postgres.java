package io.streamhouse.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.postgresql.ds.PGSimpleDataSource;

/** A real, throw-away PostgreSQL on loopback, set up for logical replication, with a superuser and a random password. */
public final class Postgres extends DatabaseServer {
    public static final String USER = "postgres";

    private static final Software SOFTWARE = new Software(
            "PostgreSQL 14 or newer",
            List.of("postgres", "initdb", "psql", "pgbench"),
            List.of("postgres", "--version"),
            Pattern.compile("\\(PostgreSQL\\) (1[4-9]|[2-9]\\d)"),
            List.of(
                    "/usr/lib/postgresql/*/bin",
                    "/usr/pgsql-*/bin",
                    "/usr/libexec/postgresql*",
                    "/usr/local/pgsql/bin",
                    "/opt/homebrew/opt/postgresql*/bin",
                    "/usr/local/opt/postgresql*/bin",
                    "/Applications/Postgres.app/Contents/Versions/*/bin"),
            "postgres:17",
            "postgresql>=14",
            Map.of(
                    "apt-get",
                    List.of("postgresql"),
                    "dnf",
                    List.of("postgresql-server", "postgresql-contrib"),
                    "apk",
                    List.of("postgresql", "postgresql-contrib")));

    private static final Duration CLIENT_LIMIT = Duration.ofHours(1);

    private final List<String> settings = new ArrayList<>(List.of(
            "wal_level=logical",
            "max_replication_slots=40",
            "max_wal_senders=40",
            "unix_socket_directories=",
            "timezone=UTC",
            "fsync=off"));

    private Postgres(Sandbox sandbox) {
        super(sandbox, "Postgres");
    }

    /** Starts a server. Each setting, such as {@code wal_level=replica}, overrides ours. */
    public static Postgres start(String... settings) {
        return start(System.err::println, settings);
    }

    /** The same, telling {@code progress} if PostgreSQL has to be fetched first. */
    public static Postgres start(Consumer<String> progress, String... settings) {
        Postgres postgres = new Postgres(Sandbox.open(SOFTWARE, 1, progress));
        try {
            postgres.initialize();
            postgres.restart(settings);
            return postgres;
        } catch (RuntimeException e) {
            postgres.close();
            throw e;
        }
    }

    private void initialize() {
        sandbox.write("password", password);
        // Copied, so that the file belongs to the programs' user, as libpq demands.
        sandbox.start(
                        "install",
                        List.of(
                                "-m",
                                "600",
                                sandbox.write("logins", "*:*:*:" + USER + ":" + password + "\n"),
                                sandbox.path("pgpass")),
                        Map.of(),
                        "KILL")
                .finish(LIMIT);
        List<String> arguments = List.of(
                "--pgdata=" + sandbox.path("data"),
                "--username=" + USER,
                "--pwfile=" + sandbox.path("password"),
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--locale=C",
                "--no-sync");
        sandbox.start("initdb", arguments, Map.of("LC_ALL", "C"), "TERM").finish(LIMIT);
        sandbox.write("hba.conf", "host all all all scram-sha-256\nhost replication all all scram-sha-256\n");
    }

    /** Stops the server if it runs, then starts it on the same data and port, with these settings added. */
    public synchronized void restart(String... addedSettings) {
        stop();
        settings.addAll(List.of(addedSettings));
        List<String> arguments = new ArrayList<>(List.of(
                "-D",
                sandbox.path("data"),
                "-h",
                sandbox.listenAddress(),
                "-p",
                Integer.toString(port()),
                "--hba_file=" + sandbox.path("hba.conf")));
        settings.forEach(setting -> arguments.addAll(List.of("-c", setting)));
        awaitReady(sandbox.start("postgres", arguments, Map.of("LC_ALL", "C"), "QUIT"), "postgres");
    }

    /** A fast shutdown, which keeps the data for {@link #restart}. It waits for replication clients to confirm what they got. */
    public synchronized void stop() {
        end("INT");
    }

    /** An immediate shutdown, so that the next {@link #restart} goes through crash recovery. */
    public synchronized void crash() {
        end("QUIT");
    }

    /** The URL for {@code CREATE SOURCE}, password included. */
    public String url(String database) {
        return "postgresql://" + USER + ":" + password + "@" + Sandbox.HOST + ":" + port() + "/"
                + URLEncoder.encode(database, UTF_8).replace("+", "%20");
    }

    @Override
    public Connection connect(String database) throws SQLException {
        PGSimpleDataSource source = new PGSimpleDataSource();
        source.setServerNames(new String[] {Sandbox.HOST});
        source.setPortNumbers(new int[] {port()});
        source.setDatabaseName(database);
        return source.getConnection(USER, password);
    }

    public void createDatabase(String name) {
        execute("postgres", "CREATE DATABASE \"" + name.replace("\"", "\"\"") + "\"");
    }

    /** Runs a client program such as {@code pgbench} or {@code psql} against a database and returns its output. */
    public String run(String database, String program, String... arguments) {
        return spawn(database, program, arguments).finish(CLIENT_LIMIT);
    }

    /** Starts a client program and leaves it running. */
    public Program spawn(String database, String program, String... arguments) {
        Map<String, String> environment = Map.of(
                "PGHOST",
                Sandbox.HOST,
                "PGPORT",
                Integer.toString(port()),
                "PGUSER",
                USER,
                "PGPASSFILE",
                sandbox.path("pgpass"),
                "PGDATABASE",
                database,
                "PGCLIENTENCODING",
                "UTF8");
        return sandbox.start(program, List.of(arguments), environment, "TERM");
    }

    /** Writes a file that client programs can read, such as a script, and returns its path as they see it. */
    public String write(String name, String text) {
        return sandbox.write(name, text);
    }
}
