package io.streamhouse.connectors.trino;

import com.google.inject.Binder;
import com.google.inject.Injector;
import com.google.inject.Key;
import io.airlift.bootstrap.Bootstrap;
import io.airlift.bootstrap.LifeCycleManager;
import io.airlift.configuration.AbstractConfigurationAwareModule;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.filesystem.s3.FileSystemS3;
import io.trino.filesystem.s3.S3FileSystemModule;
import io.trino.plugin.base.ConnectorContextModule;
import io.trino.plugin.base.Versions;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorFactory;
import java.util.Map;

/** Makes a connector from a catalog's properties. */
final class StreamhouseConnectorFactory implements ConnectorFactory {
    @Override
    public String getName() {
        return "streamhouse";
    }

    @Override
    @SuppressWarnings("try") // The class loader is only set and put back.
    public Connector create(String catalogName, Map<String, String> properties, ConnectorContext context) {
        Versions.checkStrictSpiVersionMatch(context, this);
        try (ThreadContextClassLoader ignored =
                new ThreadContextClassLoader(getClass().getClassLoader())) {
            Injector injector = new Bootstrap(
                            "io.trino.bootstrap.catalog." + catalogName,
                            new ConnectorContextModule(catalogName, context),
                            new Settings())
                    .doNotInitializeLogging()
                    .disableSystemProperties()
                    .setRequiredConfigurationProperties(properties)
                    .initialize();
            StreamhouseConfig config = injector.getInstance(StreamhouseConfig.class);
            return new StreamhouseConnector(
                    config,
                    new LakeFiles(
                            config.isS3Enabled()
                                    ? injector.getInstance(Key.get(TrinoFileSystemFactory.class, FileSystemS3.class))
                                    : null),
                    injector.getInstance(LifeCycleManager.class)::stop);
        }
    }

    private static final class Settings extends AbstractConfigurationAwareModule {
        @Override
        protected void setup(Binder binder) {
            if (buildConfigObject(StreamhouseConfig.class).isS3Enabled()) {
                install(new S3FileSystemModule());
            }
        }
    }
}
