package io.streamhouse.connectors.cdc.egress;

import java.net.InetAddress;
import java.net.Socket;
import java.util.Properties;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.util.ConfigurableSocketFactory;

/** The socket factory of both JDBC drivers for a guarded URL. They make it by its name, and connect its sockets themselves. */
public final class GuardedSockets extends ConfigurableSocketFactory {
    private static final String LIST = "streamhouseAllowedHosts";
    private static final String PORT = "streamhouseUsualPort";

    private Properties settings;

    /** For MariaDB's driver, which then calls {@link #setConfiguration}. */
    public GuardedSockets() {
        this(new Properties());
    }

    /** For Postgres's driver. */
    public GuardedSockets(Properties settings) {
        this.settings = settings;
    }

    public static void configure(Properties driver, Egress egress, int usualPort) {
        driver.put("socketFactory", GuardedSockets.class.getName());
        driver.put(LIST, egress.list());
        driver.put(PORT, Integer.toString(usualPort));
    }

    @Override
    public void setConfiguration(Configuration configuration, String host) {
        settings = configuration.nonMappedOptions();
    }

    @Override
    public Socket createSocket() {
        return new GuardedSocket(
                Egress.guarded(settings.getProperty(LIST, "")), Integer.parseInt(settings.getProperty(PORT, "0")));
    }

    @Override
    public Socket createSocket(String host, int port) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress localHost, int localPort) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(InetAddress host, int port) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) {
        throw new UnsupportedOperationException();
    }
}
