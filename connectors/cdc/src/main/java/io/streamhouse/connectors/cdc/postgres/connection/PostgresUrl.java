package io.streamhouse.connectors.cdc.postgres.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.connectors.cdc.DatabaseUrl;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;

/** A connection URL as libpq spells it. */
public final class PostgresUrl {
    /** The driver has others that load classes or write files. */
    private static final Map<String, String> PARAMETERS = Map.of(
            "user",
            "user",
            "password",
            "password",
            "sslmode",
            "sslmode",
            "sslrootcert",
            "sslrootcert",
            "sslcert",
            "sslcert",
            "sslkey",
            "sslkey",
            "sslpassword",
            "sslpassword",
            "channel_binding",
            "channelBinding",
            "connect_timeout",
            "connectTimeout");

    private final String address;
    private final String database;
    private final Map<String, String> parameters;

    private PostgresUrl(String address, String database, Map<String, String> parameters) {
        this.address = address;
        this.database = database;
        this.parameters = parameters;
    }

    public static PostgresUrl parse(String url) {
        DatabaseUrl parts = DatabaseUrl.parse(
                url, new DatabaseUrl.Form("Postgres", List.of("postgresql", "postgres"), 5432, PARAMETERS));
        return new PostgresUrl(
                parts.address(), parts.database().isEmpty() ? parts.user() : parts.database(), parts.parameters());
    }

    public String user() {
        return parameters.getOrDefault("user", "");
    }

    /** Host and port. */
    public String address() {
        return address;
    }

    public String database() {
        return database;
    }

    String jdbcUrl() {
        return "jdbc:postgresql://" + address + "/" + URLEncoder.encode(database, UTF_8);
    }

    Map<String, String> parameters() {
        return parameters;
    }

    /** Without the password and the parameters. */
    @Override
    public String toString() {
        return "postgresql://" + user() + "@" + address + "/" + database;
    }
}
