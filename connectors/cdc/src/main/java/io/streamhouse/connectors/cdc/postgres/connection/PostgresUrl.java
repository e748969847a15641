package io.streamhouse.connectors.cdc.postgres.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.connectors.cdc.DatabaseUrl;
import io.streamhouse.connectors.cdc.egress.AllowedHosts;
import io.streamhouse.connectors.cdc.egress.Egress;
import io.streamhouse.connectors.cdc.egress.GuardedSockets;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;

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

    private static final int PORT = 5432;

    private final Egress egress;
    private final String address;
    private final String database;
    private final Map<String, String> parameters;

    private PostgresUrl(String address, String database, Map<String, String> parameters, Egress egress) {
        this.egress = egress;
        this.address = address;
        this.database = database;
        this.parameters = parameters;
    }

    public static PostgresUrl parse(String url, Egress egress) {
        DatabaseUrl parts = DatabaseUrl.parse(
                url, new DatabaseUrl.Form("Postgres", List.of("postgresql", "postgres"), PORT, PARAMETERS), egress);
        Map<String, String> given = new HashMap<>(parts.parameters());
        given.remove("sslrootcert", "system");
        egress.requireNoFiles(given.keySet(), List.of("sslrootcert", "sslcert", "sslkey"));
        egress.require(new AllowedHosts.Destination(parts.host(), parts.port(), PORT));
        return new PostgresUrl(
                parts.address(),
                parts.database().isEmpty() ? parts.user() : parts.database(),
                parts.parameters(),
                egress);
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

    /** The driver would otherwise log in with what the server's own account has: its .pgpass, client certificate or Kerberos ticket. */
    void guard(Properties driver) {
        if (egress.isGuarded()) {
            GuardedSockets.configure(driver, egress, PORT);
            driver.putIfAbsent("password", "");
            driver.putAll(Map.of("sslcert", "", "sslkey", "", "gssEncMode", "disable", "requireAuth", "!gss,!sspi"));
        }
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
