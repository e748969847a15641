package io.streamhouse.server.runtime.flink;

import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Flink's services each add a shutdown hook that deletes their files, and cannot be told not to. On SIGTERM those would
 * run while jobs are still being stopped in order. The JDK lists hooks only to reflection.
 */
public final class FlinkShutdownHooks {
    private static final Logger LOG = LoggerFactory.getLogger(FlinkShutdownHooks.class);

    /** How Flink names them. */
    private static final String NAME_SUFFIX = " shutdown hook";

    private FlinkShutdownHooks() {}

    /** The files are removed by an orderly close, or else at the next start. */
    public static void remove() {
        find().forEach(Runtime.getRuntime()::removeShutdownHook);
    }

    static List<Thread> find() {
        try {
            Class<?> registry = Class.forName("java.lang.ApplicationShutdownHooks");
            Field field = registry.getDeclaredField("hooks");
            field.setAccessible(true);
            synchronized (registry) {
                Map<?, ?> hooks = (Map<?, ?>) field.get(null);
                return hooks.keySet().stream()
                        .map(Thread.class::cast)
                        .filter(hook -> hook.getName().endsWith(NAME_SUFFIX))
                        .toList();
            }
        } catch (ReflectiveOperationException | RuntimeException failure) {
            LOG.warn("Flink's shutdown hooks stay, so stopping may log errors", failure);
            return List.of();
        }
    }
}
