package io.streamhouse.storage.hot.fluss;

import io.streamhouse.catalog.Jaas;
import java.util.List;
import java.util.Map;
import org.apache.fluss.config.ConfigOptions;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.security.auth.sasl.plain.PlainLoginModule;

/** SASL/PLAIN in Fluss's options. */
public final class Sasl {
    private static final String MODULE = PlainLoginModule.class.getName() + " required ";
    private static final String PROTOCOL = "SASL";
    private static final String MECHANISM = "PLAIN";

    private Sasl() {}

    /** Makes a server ask for the password on a listener, and give it to the other servers. */
    public static void require(Configuration options, String listener, String user, String password) {
        options.set(ConfigOptions.SERVER_SECURITY_PROTOCOL_MAP, Map.of(listener, PROTOCOL));
        options.set(ConfigOptions.SERVER_SASL_ENABLED_MECHANISMS_CONFIG, List.of(MECHANISM));
        options.setString(
                "security.sasl.plain.jaas.config",
                MODULE + Jaas.quote("user_" + user) + "=" + Jaas.quote(password) + ";");
        logIn(options, user, password);
    }

    static void logIn(Configuration options, String user, String password) {
        options.set(ConfigOptions.CLIENT_SECURITY_PROTOCOL, PROTOCOL);
        options.set(ConfigOptions.CLIENT_SASL_MECHANISM, MECHANISM);
        options.set(
                ConfigOptions.CLIENT_SASL_JAAS_CONFIG,
                MODULE + "username=" + Jaas.quote(user) + " password=" + Jaas.quote(password) + ";");
    }
}
