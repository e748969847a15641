package io.streamhouse.server;

import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.server.access.CommandGate;
import io.streamhouse.server.access.GovernanceCommands;
import io.streamhouse.server.config.Config;
import io.streamhouse.server.control.Commands;
import io.streamhouse.server.control.Verifier;
import io.streamhouse.server.derived.DeriveCommands;
import io.streamhouse.server.derived.DerivedJobs;
import io.streamhouse.server.feed.FeedLimits;
import io.streamhouse.server.feed.Feeds;
import io.streamhouse.server.followers.Followers;
import io.streamhouse.server.functions.FunctionChecks;
import io.streamhouse.server.functions.FunctionCommands;
import io.streamhouse.server.functions.Functions;
import io.streamhouse.server.history.EraseCommands;
import io.streamhouse.server.history.Eraser;
import io.streamhouse.server.objects.ContinuousObjects;
import io.streamhouse.server.objects.DropCommands;
import io.streamhouse.server.objects.FlinkQueries;
import io.streamhouse.server.objects.ObjectJobs;
import io.streamhouse.server.reflexes.ReflexCommands;
import io.streamhouse.server.sinks.SinkCommands;
import io.streamhouse.server.tables.KeptTables;
import io.streamhouse.server.tables.NativeCommands;
import io.streamhouse.server.tables.NativeTables;
import io.streamhouse.server.tables.Streams;
import io.streamhouse.server.views.ViewCommands;
import io.streamhouse.sql.CommandRunner;
import io.streamhouse.sql.SqlService;
import io.streamhouse.sql.write.Scratch;
import io.streamhouse.storage.history.TableRows;
import java.io.IOException;
import java.time.Clock;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Everything that runs a statement. */
record StatementChain(SqlService sql, NativeTables natives, Streams streams, Feeds feeds) {
    static StatementChain start(Core core, SqlService.Storage storage) throws IOException {
        Catalog catalog = core.catalog();
        Config config = core.config();
        Parts parts = core.parts();
        Clock clock = core.node().clock();
        ObjectJobs jobs = core.jobs().objects();
        Feeds feeds = parts.own(new Feeds(
                catalog,
                new TableRows(core.lakes(), core.hot(), core.scratch("feeds"), FeedLimits.SORT_MEMORY_BYTES),
                FeedLimits.DEFAULT,
                clock));
        parts.repeat("feeds", Feeds.PERIOD, feeds::sweep);
        // VERIFY and writes are statements that themselves run queries.
        CompletableFuture<SqlService> queries = new CompletableFuture<>();
        Verifier verifier = new Verifier(catalog, core.hot(), queries::join, config.egress(), core.scratch("verify"));
        Consumer<String> checkLocation = location ->
                WarehouseChecks.requireWritable(core.lakes().warehouse().files(), location);
        NativeTables natives = new NativeTables(
                catalog,
                core.hot(),
                queries::join,
                checkLocation,
                Scratch.in(core.scratch("writes"), config.queries().spillBytes()),
                clock);
        CommandRunner commands =
                new Commands(catalog, core.jobs().reconciler(), verifier, config.egress(), checkLocation);
        commands = new EraseCommands(catalog, eraser(core), queries::join, commands);
        commands = new NativeCommands(catalog, natives, commands);
        KeptTables kept = new KeptTables(natives);
        ContinuousObjects objects = new ContinuousObjects(catalog, kept, jobs);

        commands = new DropCommands(catalog, objects, kept, commands);
        Followers followers = new Followers(catalog, feeds, objects, core.http());
        commands = new SinkCommands(followers, config.egress(), commands);
        FlinkQueries flink = new FlinkQueries(jobs);
        Functions functions = new Functions(catalog, core.node().home().resolve("functions"), jobs.site());
        commands = new ReflexCommands(
                catalog, followers, functions, kept, config.webhooks(), core.scratch("reflexes"), commands);
        commands = new ViewCommands(catalog, objects, natives, functions, queries, core.http(), clock, commands);
        commands = new FunctionCommands(
                catalog, objects, functions, new FunctionChecks(functions, queries::join, flink), commands);
        new DerivedJobs(flink, functions, feeds).register(catalog, objects, natives);
        commands = new DeriveCommands(objects, kept, flink, functions, clock, commands);

        feeds.applyPoliciesWith(() -> queries.join().policies());
        commands = new CommandGate(catalog, new GovernanceCommands(catalog, queries::join, commands));
        queries.complete(parts.own(new SqlService(storage, commands, functions, config.queries())));
        parts.repeat(
                "native-tables",
                NativeTables.PERIOD,
                () -> natives.round(core.node().workers()));
        return new StatementChain(queries.join(), natives, new Streams(catalog, natives, commands), feeds);
    }

    private static Eraser eraser(Core core) {
        return new Eraser(
                core.catalog(),
                new TableRows(
                        core.lakes(),
                        core.hot(),
                        core.scratch("erase"),
                        core.config().tiering().collapseMemoryBytes()),
                target -> core.lakes().warehouse().folders(target).forEach(core.cache()::forget));
    }
}
