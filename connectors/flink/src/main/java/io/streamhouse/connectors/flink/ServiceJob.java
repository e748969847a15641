package io.streamhouse.connectors.flink;

import java.time.Duration;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/** Makes a Flink job of a {@link Service}. */
public final class ServiceJob {
    private ServiceJob() {}

    /** Flink restarts it for ever, ever more slowly, since what it waits for is usually another system. */
    public static JobGraph of(String name, Service service, int parallelism) {
        Configuration options = new Configuration()
                .set(PipelineOptions.NAME, name)
                .set(RestartStrategyOptions.RESTART_STRATEGY, "exponential-delay")
                .set(RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_INITIAL_BACKOFF, Duration.ofMillis(300))
                .set(RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_MAX_BACKOFF, Duration.ofSeconds(5))
                .set(
                        RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_RESET_BACKOFF_THRESHOLD,
                        Duration.ofSeconds(30));
        StreamExecutionEnvironment environment = new StreamExecutionEnvironment(options);
        environment.setParallelism(parallelism);
        environment
                .fromSource(new ServiceSource(name, service), WatermarkStrategy.noWatermarks(), name, Types.VOID)
                .sinkTo(new DiscardingSink<>());
        return environment.getStreamGraph().getJobGraph();
    }
}
