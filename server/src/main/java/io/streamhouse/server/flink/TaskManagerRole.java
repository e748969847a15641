package io.streamhouse.server.flink;

import io.streamhouse.server.roles.Role;
import io.streamhouse.server.roles.RoleContext;
import io.streamhouse.server.runtime.FatalErrors;
import io.streamhouse.server.runtime.flink.EmbeddedFlink;
import io.streamhouse.server.runtime.flink.FlinkShutdownHooks;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.plugin.PluginManager;
import org.apache.flink.core.plugin.PluginUtils;
import org.apache.flink.runtime.taskexecutor.TaskManagerRunner;

/** A task manager of Flink's session cluster. It keeps nothing that must outlast it. */
public final class TaskManagerRole implements Role {
    private final FatalErrors fatal;
    private final TaskManagerRunner runner;

    private TaskManagerRole(FatalErrors fatal, TaskManagerRunner runner) {
        this.fatal = fatal;
        this.runner = runner;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Its end is the end of the process.
    public static TaskManagerRole start(RoleContext context) throws InterruptedException {
        Configuration options = FlinkOptions.taskManager(context);
        Prerequisites.awaitZooKeeper(options);
        FatalErrors fatal = new FatalErrors("Flink's task manager");
        PluginManager plugins = PluginUtils.createPluginManagerFromRootFolder(options);
        FileSystem.initialize(options, plugins);
        TaskManagerRunner runner;
        try {
            runner = new TaskManagerRunner(options, plugins, TaskManagerRunner::createTaskExecutorService);
            runner.start();
        } catch (Exception failure) {
            throw fatal.couldNotStart("the ports after " + context.ports().first(), failure);
        } finally {
            FlinkShutdownHooks.remove();
        }
        fatal.arm();
        runner.getTerminationFuture()
                .whenComplete((result, failure) -> fatal.report(new IllegalStateException("it stopped", failure)));
        return new TaskManagerRole(fatal, runner);
    }

    @Override
    public boolean isReady() {
        return true;
    }

    /** Tells the job manager, so that its jobs move at once. */
    @Override
    public void close() {
        EmbeddedFlink.stop(fatal, runner::closeAsync);
    }
}
