package io.streamhouse.connectors.cdc.mysql.connection;

import io.streamhouse.connectors.cdc.DatabaseUrl;
import java.util.List;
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

    private final DatabaseUrl parts;
    private final Tls tls;

    private MySqlUrl(DatabaseUrl parts) {
        this.parts = parts;
        tls = new Tls(parts.parameters());
    }

    public static MySqlUrl parse(String url) {
        DatabaseUrl parts = DatabaseUrl.parse(url, FORM);
        if (parts.database().isEmpty()) {
            throw FORM.malformed("The URL names no database");
        }
        return new MySqlUrl(parts);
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

    Tls tls() {
        return tls;
    }

    /** Without the password and the parameters. */
    @Override
    public String toString() {
        return "mysql://" + parts;
    }
}
