package io.streamhouse.server.sinks;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.Spelling;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.service.Draft;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.connectors.cdc.egress.Egress;
import io.streamhouse.connectors.cdc.kafka.broker.KafkaUrl;
import io.streamhouse.connectors.cdc.kafka.broker.TopicWriter;
import io.streamhouse.server.followers.Followers;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.CommandRunner;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.syntax.Command;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;

/** Runs {@code CREATE SINK}, and passes other commands on. */
public final class SinkCommands implements CommandRunner {
    /** The first value of each is its default. */
    private static final Map<String, List<String>> OPTIONS = new TreeMap<>(Map.of(
            "format", List.of("debezium-json"),
            "start", List.of("snapshot", "latest"),
            "schemas", List.of("false", "true"),
            "tombstones", List.of("true", "false")));

    private final Followers followers;
    private final Egress egress;
    private final CommandRunner others;

    public SinkCommands(Followers followers, Egress egress, CommandRunner others) {
        this.egress = egress;
        this.followers = followers;
        this.others = others;
        followers.register(
                ContinuousObject.Kind.SINK,
                context -> new SinkJob(
                        context.name(),
                        Json.write(context.object().read(Sink.class, Sink.FORMAT)),
                        context.endpoint(),
                        context.folder(),
                        egress));
    }

    @Override
    public Result run(Session session, Command command, Cancellation cancellation) {
        if (!(command instanceof Command.CreateSink create)) {
            return others.run(session, command, cancellation);
        }
        if (followers.isNew(session, ContinuousObject.Kind.SINK, create.name(), create.ifNotExists())) {
            create(session, create, cancellation);
        }
        return Result.empty();
    }

    private void create(Session session, Command.CreateSink create, Cancellation cancellation) {
        create.options().forEach(SinkCommands::check);
        Followers.Start start = followers.start(session, create.table());
        boolean guarded = followers.isGuarded(session);
        KafkaUrl url = KafkaUrl.parse(create.url(), egress.onlyIf(guarded));
        Sink sink = new Sink(
                create.name(),
                "streamhouse-sink-" + UUID.randomUUID(),
                create.url(),
                "latest".equalsIgnoreCase(create.options().get("start"))
                        ? start.position()
                        : followers.withRowsFirst(start),
                "true".equalsIgnoreCase(create.options().get("schemas")),
                !"false".equalsIgnoreCase(create.options().get("tombstones")),
                guarded);
        TopicWriter.prepare(url, sink.writer());
        followers.create(
                session,
                new Draft(
                        ContinuousObject.Kind.SINK,
                        null,
                        create.name(),
                        Sink.FORMAT,
                        sink,
                        Set.of(start.table().id())),
                cancellation);
    }

    private static void check(String option, String value) {
        List<String> values = OPTIONS.get(option);
        if (values == null) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "A sink has no option " + option,
                    Spelling.suggest(
                            option, OPTIONS.keySet(), "The options are " + String.join(", ", OPTIONS.keySet()) + "."));
        }
        if (!values.contains(value.toLowerCase(Locale.ROOT))) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "That is not a value of the option " + option,
                    "Write " + String.join(" or ", values) + ".");
        }
    }
}
