package io.streamhouse.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;
import org.mariadb.jdbc.Driver;

/**
 * A real, throw-away MySQL on loopback with its default binary log. Statements here run as root; {@link #url} names a
 * user who has only the privileges that a source needs. Both have the same random password.
 */
public final class MySql extends DatabaseServer {
    public static final String USER = "streamhouse";

    private static final Software SOFTWARE = new Software(
            "MySQL 8.4 or newer",
            List.of("mysqld"),
            List.of("mysqld", "--version"),
            Pattern.compile("Ver (8\\.[4-9]|9\\.)"),
            List.of("/usr/sbin", "/usr/local/mysql/bin", "/opt/homebrew/opt/mysql*/bin", "/usr/local/opt/mysql*/bin"),
            "mysql:8.4",
            "mysql-server=8.4",
            Map.of());

    private final List<String> settings = new ArrayList<>(List.of(
            // Some builds have other defaults than these.
            "character_set_server=utf8mb4",
            "collation_server=utf8mb4_0900_ai_ci",
            "mysqlx=OFF",
            "secure_file_priv=NULL",
            "sync_binlog=0",
            "innodb_flush_log_at_trx_commit=2",
            "innodb_doublewrite=OFF"));

    private MySql(Sandbox sandbox) {
        super(sandbox, "MySQL");
    }

    /** Starts a server. Each setting, such as {@code binlog_format=MIXED}, overrides ours. */
    public static MySql start(String... settings) {
        MySql mysql = new MySql(Sandbox.open(SOFTWARE, 1, System.err::println));
        try {
            mysql.initialize();
            mysql.restart(settings);
            return mysql;
        } catch (RuntimeException e) {
            mysql.close();
            throw e;
        }
    }

    private void initialize() {
        String users = """
                ALTER USER root@localhost IDENTIFIED BY '%1$s';
                CREATE USER root IDENTIFIED BY '%1$s', %2$s IDENTIFIED BY '%1$s';
                GRANT ALL ON *.* TO root WITH GRANT OPTION;
                GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO %2$s;
                """.formatted(password, USER);
        List<String> arguments = arguments();
        arguments.addAll(List.of("--initialize-insecure", "--init-file=" + sandbox.write("users.sql", users)));
        sandbox.start("mysqld", arguments, Map.of(), "KILL").finish(LIMIT);
    }

    private List<String> arguments() {
        List<String> arguments = new ArrayList<>(List.of(
                "--no-defaults",
                "--datadir=" + sandbox.path("data"),
                "--socket=" + sandbox.path("socket"),
                "--bind-address=" + sandbox.listenAddress(),
                "--port=" + port(),
                "--skip-name-resolve"));
        settings.forEach(setting -> arguments.add("--" + setting));
        return arguments;
    }

    /** Stops the server if it runs, then starts it on the same data and port, with these settings added. */
    public synchronized void restart(String... addedSettings) {
        stop();
        settings.addAll(List.of(addedSettings));
        awaitReady(sandbox.start("mysqld", arguments(), Map.of(), "KILL"), "mysql");
    }

    /** A clean shutdown, which keeps the data for {@link #restart}. */
    public synchronized void stop() {
        end("TERM");
    }

    /** Kills the server, so that the next {@link #restart} goes through crash recovery. */
    public synchronized void crash() {
        end("KILL");
    }

    /** The certificate, as PEM, that signed the one that the server made for itself. */
    public String authority() {
        return sandbox.start("cat", List.of(sandbox.path("data/ca.pem")), Map.of(), "KILL")
                .finish(LIMIT);
    }

    /** The URL for {@code CREATE SOURCE}, password included. */
    public String url(String database) {
        return "mysql://" + USER + ":" + password + "@" + Sandbox.HOST + ":" + port() + "/"
                + URLEncoder.encode(database, UTF_8).replace("+", "%20");
    }

    @Override
    public Connection connect(String database) throws SQLException {
        Properties properties = new Properties();
        properties.putAll(Map.of(
                "user", "root",
                "password", password,
                "database", database,
                "allowPublicKeyRetrieval", "true",
                "allowMultiQueries", "true",
                "tinyInt1isBit", "false"));
        return requireNonNull(new Driver().connect("jdbc:mariadb://" + Sandbox.HOST + ":" + port() + "/", properties));
    }

    public void createDatabase(String name) {
        execute("mysql", "CREATE DATABASE `" + name.replace("`", "``") + "`");
    }
}
