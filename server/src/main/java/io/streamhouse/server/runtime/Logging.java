package io.streamhouse.server.runtime;

import java.nio.file.Path;
import java.util.Map;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.logging.log4j.core.config.builder.api.ConfigurationBuilder;
import org.apache.logging.log4j.core.config.builder.api.ConfigurationBuilderFactory;
import org.apache.logging.log4j.core.config.builder.api.LayoutComponentBuilder;
import org.apache.logging.log4j.core.config.builder.impl.BuiltConfiguration;
import org.slf4j.bridge.SLF4JBridgeHandler;

/** Where the server's log goes. Until this is called, nothing is logged. */
public final class Logging {
    /** The name of the newest log file. */
    public static final String FILE_NAME = "streamhouse.log";

    private static final String APPENDER = "log";
    private static final String FILE_SIZE = "20 MB";
    private static final int OLDER_FILES = 5;

    /** Libraries log at WARN, and these are the exceptions. */
    private static final Map<String, Level> LEVELS = Map.ofEntries(
            Map.entry("io.streamhouse", Level.INFO),
            // Says when a job or task changes state, and why it failed.
            Map.entry("org.apache.flink.runtime.executiongraph.ExecutionGraph", Level.INFO),
            Map.entry("org.apache.flink.runtime.security", Level.ERROR),
            Map.entry("org.apache.flink.runtime.webmonitor.WebMonitorUtils", Level.ERROR),
            // Warns of each operator of a SQL job that its name is long.
            Map.entry("org.apache.flink.runtime.metrics.util.MetricUtils", Level.ERROR),
            Map.entry("org.apache.fluss.plugin", Level.ERROR),
            // Warns at every stop that it handed its tables to no other server.
            Map.entry("org.apache.fluss.server.tablet.TabletServer", Level.ERROR),
            // Warn of each node that is not there yet, and of each index that we have them rebuild.
            Map.entry("org.apache.fluss.server.zk.ZooKeeperClient", Level.ERROR),
            Map.entry("org.apache.fluss.server.log.LogLoader", Level.ERROR),
            // Report each attempt to reach a server that is away, several times a second.
            Map.entry("org.apache.fluss.rpc.netty.client.ServerConnection", Level.OFF),
            Map.entry("org.apache.fluss.server.replica.AdjustIsrManager", Level.OFF),
            Map.entry("org.apache.fluss.server.replica.fetcher.ReplicaFetcherThread", Level.ERROR),
            Map.entry("org.apache.hadoop", Level.ERROR),
            // Warns of every attempt to reach a broker that is away.
            Map.entry("org.apache.kafka", Level.ERROR),
            Map.entry("org.apache.zookeeper", Level.ERROR),
            Map.entry("org.apache.fluss.shaded", Level.ERROR));

    private Logging() {}

    /**
     * Logs to rolling files in the directory. What libraries print to {@code System.out} and {@code System.err} goes
     * there too; what Streamhouse's own code prints still reaches the console.
     */
    public static synchronized void toDirectory(Path directory) {
        Directories.create(directory);
        // Log4j would expand ${...} and % in the directory's name.
        String file = directory.toAbsolutePath().resolve(FILE_NAME).toString().replace("${", "$${");
        ConfigurationBuilder<BuiltConfiguration> builder = ConfigurationBuilderFactory.newConfigurationBuilder();
        builder.add(builder.newAppender(APPENDER, "RollingFile")
                .addAttribute("fileName", file)
                .addAttribute("filePattern", file.replace("%", "%%") + ".%i")
                .add(layout(builder))
                .addComponent(builder.newComponent("SizeBasedTriggeringPolicy").addAttribute("size", FILE_SIZE))
                .addComponent(builder.newComponent("DefaultRolloverStrategy")
                        .addAttribute("max", OLDER_FILES)
                        .addAttribute("fileIndex", "min")));
        install(builder);
    }

    /** Logs to standard output, as containers expect. */
    public static synchronized void toStandardOutput() {
        ConfigurationBuilder<BuiltConfiguration> builder = ConfigurationBuilderFactory.newConfigurationBuilder();
        // Directly, since what libraries print to System.out is itself logged.
        builder.add(builder.newAppender(APPENDER, "Console")
                .addAttribute("direct", true)
                .add(layout(builder)));
        install(builder);
    }

    private static LayoutComponentBuilder layout(ConfigurationBuilder<BuiltConfiguration> builder) {
        return builder.newLayout("PatternLayout")
                .addAttribute("charset", "UTF-8")
                .addAttribute("pattern", "%d{ISO8601}{UTC}Z %-5level [%t] %c{1} %enc{%m}{CRLF}%n%ex");
    }

    private static void install(ConfigurationBuilder<BuiltConfiguration> builder) {
        LEVELS.forEach((name, level) -> builder.add(builder.newLogger(name, level)));
        builder.add(builder.newRootLogger(Level.WARN).add(builder.newAppenderRef(APPENDER)));
        Configurator.reconfigure(builder.build(false));

        SLF4JBridgeHandler.removeHandlersForRootLogger();
        SLF4JBridgeHandler.install();
        StrayOutput.divert();
    }
}
