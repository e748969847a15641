package io.streamhouse.connectors.cdc.mysql.connection;

import io.streamhouse.connectors.cdc.DatabaseUrl;
import io.streamhouse.connectors.cdc.egress.AllowedHosts;
import io.streamhouse.connectors.cdc.egress.Egress;
import io.streamhouse.connectors.cdc.egress.GuardedSocket;
import io.streamhouse.connectors.cdc.egress.GuardedSockets;
import java.net.Socket;
import java.util.List;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A connection URL, with the parameters for TLS named as the {@code mysql} client names them. */
public final class MySqlUrl {
    /** The drivers have others that load classes or read files for the server. */
    private static final DatabaseUrl.Form FORM = new DatabaseUrl.Form(
            "MySQL",
            List.of("mysql"),
            3306,
            Stream.of("user", "password", "ssl-mode", "ssl-ca", "ssl-keystore", "ssl-keystore-password")
                    .collect(Collectors.toMap(name -> name, name -> name)));

    private final Egress egress;
    private final DatabaseUrl parts;
    private final Tls tls;

    private MySqlUrl(DatabaseUrl parts, Egress egress) {
        this.egress = egress;
        this.parts = parts;
        tls = new Tls(parts.parameters());
    }

    public static MySqlUrl parse(String url, Egress egress) {
        DatabaseUrl parts = DatabaseUrl.parse(url, FORM, egress);
        if (parts.database().isEmpty()) {
            throw FORM.malformed("The URL names no database");
        }
        egress.requireNoFiles(parts.parameters().keySet(), List.of("ssl-ca", "ssl-keystore"));
        egress.require(new AllowedHosts.Destination(parts.host(), parts.port(), FORM.defaultPort()));
        return new MySqlUrl(parts, egress);
    }

    public String user() {
        return parts.user();
    }

    String password() {
        return parts.parameters().getOrDefault("password", "");
    }

    String host() {
        return parts.host().replaceAll("[\\[\\]]", "");
    }

    int port() {
        return parts.port();
    }

    /** Host and port. */
    public String address() {
        return parts.address();
    }

    public String database() {
        return parts.database();
    }

    /** The driver would otherwise log in with the server's own client certificate or Kerberos ticket, if it is asked for one. */
    void guard(Properties driver) {
        if (egress.isGuarded()) {
            GuardedSockets.configure(driver, egress, FORM.defaultPort());
            driver.put("fallbackToSystemKeyStore", "false");
            driver.put("restrictedAuth", "mysql_native_password,caching_sha2_password");
        }
    }

    Socket socket() {
        return new GuardedSocket(egress, FORM.defaultPort());
    }

    Tls tls() {
        return tls;
    }

    /** Without the password and the parameters. */
    @Override
    public String toString() {
        return "mysql://" + parts;
    }
}
