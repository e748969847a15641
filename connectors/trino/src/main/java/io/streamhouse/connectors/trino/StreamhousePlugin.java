package io.streamhouse.connectors.trino;

import io.trino.spi.Plugin;
import io.trino.spi.connector.ConnectorFactory;
import java.util.List;

/** What Trino finds in the plug-in's folder. */
public final class StreamhousePlugin implements Plugin {
    @Override
    public Iterable<ConnectorFactory> getConnectorFactories() {
        return List.of(new StreamhouseConnectorFactory());
    }
}
