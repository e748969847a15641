package io.streamhouse.server.redis;

import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** Every command by its name, with how many words it takes. */
final class Commands {
    /** The release whose replies are given. Clients choose their commands by it. */
    static final String VERSION = "7.0.15";

    enum Kind {
        /** Shares a commit with its neighbours. */
        SMALL,
        /** Its reply is sent before the next command runs, so that few are held at once. */
        LARGE,
        /** Cannot be a part of a transaction. */
        ALONE,
        /** The conversation runs it. */
        OWN
    }

    interface Handler {
        /** The reply is there once the pipeline has been flushed. */
        Supplier<?> run(Pipeline pipeline, Arguments words);
    }

    /** A negative number of words is the least. */
    record Spec(String name, int words, Kind kind, Handler handler) {}

    private static final Map<String, Spec> ALL = new TreeMap<>();
    private static final Set<String> FAMILIES = Set.of("xgroup", "xinfo", "client", "config");

    static {
        add("xadd", -5, Kind.SMALL, EntryCommands::add);
        add("xlen", 2, Kind.SMALL, EntryCommands::length);
        add("xtrim", -4, Kind.SMALL, EntryCommands::trim);
        add("xrange", -4, Kind.LARGE, (pipeline, words) -> EntryCommands.range(pipeline, words, false));
        add("xrevrange", -4, Kind.LARGE, (pipeline, words) -> EntryCommands.range(pipeline, words, true));
        add("xread", -4, Kind.LARGE, (pipeline, words) -> new Read(words).attempt(pipeline));
        add("xreadgroup", -7, Kind.LARGE, (pipeline, words) -> new Read(words).attempt(pipeline));
        add("xgroup|create", -5, Kind.SMALL, GroupCommands::create);
        add("xgroup|setid", -5, Kind.SMALL, GroupCommands::setId);
        add("xgroup|destroy", 4, Kind.SMALL, GroupCommands::destroy);
        add("xgroup|createconsumer", 5, Kind.SMALL, GroupCommands::createConsumer);
        add("xgroup|delconsumer", 5, Kind.SMALL, GroupCommands::deleteConsumer);
        add("xack", -4, Kind.SMALL, PendingCommands::acknowledge);
        add("xpending", -3, Kind.LARGE, PendingCommands::pending);
        add("xclaim", -6, Kind.LARGE, PendingCommands::claim);
        add("xautoclaim", -6, Kind.LARGE, PendingCommands::autoClaim);
        add("xinfo|stream", -3, Kind.LARGE, InfoCommands::stream);
        add("xinfo|groups", 3, Kind.LARGE, InfoCommands::groups);
        add("xinfo|consumers", 4, Kind.LARGE, InfoCommands::consumers);
        FAMILIES.forEach(family -> now(family + "|help", 2, Kind.SMALL, (pipeline, words) -> help(family)));

        now("del", -2, Kind.ALONE, KeyCommands::delete);
        now("unlink", -2, Kind.ALONE, KeyCommands::delete);
        now("exists", -2, Kind.SMALL, KeyCommands::exists);
        now("type", 2, Kind.SMALL, KeyCommands::type);
        now("keys", 2, Kind.LARGE, (pipeline, words) -> KeyCommands.keys(pipeline, words.text(1)));
        now("scan", -2, Kind.LARGE, KeyCommands::scan);
        now(
                "dbsize",
                1,
                Kind.SMALL,
                (pipeline, words) -> pipeline.keys().all(pipeline.session()).size());

        now("ping", -1, Kind.SMALL, (pipeline, words) -> ping(words));
        now("echo", 2, Kind.SMALL, (pipeline, words) -> words.words().get(1));
        now("select", 2, Kind.SMALL, (pipeline, words) -> select(words));
        now("time", 1, Kind.SMALL, (pipeline, words) -> time(Instant.now()));
        now(
                "info",
                -1,
                Kind.SMALL,
                (pipeline, words) -> "# Server\r\nredis_version:" + VERSION
                        + "\r\nredis_mode:standalone\r\nserver_name:streamhouse\r\n\r\n# Persistence\r\nloading:0\r\n\r\n"
                        + "# Replication\r\nrole:master\r\n\r\n# Cluster\r\ncluster_enabled:0\r\n");
        // Clients ask these as they connect, and get by without an answer.
        now("command", -1, Kind.SMALL, (pipeline, words) -> List.of());
        now("config|get", -3, Kind.SMALL, (pipeline, words) -> Replies.Fields.of());
        now("client|setinfo", 4, Kind.SMALL, (pipeline, words) -> Replies.OK);

        Map.of(
                        "auth",
                        -2,
                        "hello",
                        -1,
                        "quit",
                        -1,
                        "multi",
                        1,
                        "exec",
                        1,
                        "discard",
                        1,
                        "client|setname",
                        3,
                        "client|getname",
                        2,
                        "client|id",
                        2)
                .forEach((name, words) -> add(name, words, Kind.OWN, (pipeline, any) -> {
                    throw new IllegalStateException(name + " belongs to the conversation");
                }));
    }

    private Commands() {}

    private static void add(String name, int words, Kind kind, Handler handler) {
        ALL.put(name, new Spec(name, words, kind, handler));
    }

    /** One that needs no commit of the pipeline. */
    private static void now(String name, int count, Kind kind, BiFunction<Pipeline, Arguments, Object> handler) {
        add(name, count, kind, (pipeline, words) -> {
            Object reply = handler.apply(pipeline, words);
            return () -> reply;
        });
    }

    /** Refuses a command that there is not, or that has the wrong number of words. */
    static Spec find(Arguments words) {
        String name = words.keyword(0);
        boolean family = FAMILIES.contains(name);
        if (family && words.size() == 1) {
            throw RedisError.arity(name);
        }
        Spec spec = name.indexOf('|') >= 0 ? null : ALL.get(family ? name + "|" + words.keyword(1) : name);
        if (spec == null && family) {
            throw new RedisError(
                    "unknown subcommand '" + words.inMessage(1) + "'. Try " + name.toUpperCase(Locale.ROOT) + " HELP.");
        }
        if (spec == null) {
            throw new RedisError("unknown command '" + words.inMessage(0) + "': "
                    + (name.equals("xdel") || name.equals("xsetid")
                            ? "a stream is append-only. XTRIM removes its oldest entries."
                            : "Streamhouse has only the commands of streams."));
        }
        if (spec.words() > 0 ? words.size() != spec.words() : words.size() < -spec.words()) {
            throw RedisError.arity(spec.name());
        }
        return spec;
    }

    private static Object help(String family) {
        return ALL.keySet().stream()
                .filter(name -> name.startsWith(family + "|"))
                .map(name -> new Replies.Status(name.replace('|', ' ').toUpperCase(Locale.ROOT)))
                .toList();
    }

    private static Object ping(Arguments words) {
        if (words.size() > 2) {
            throw RedisError.arity("ping");
        }
        return words.size() == 1 ? new Replies.Status("PONG") : words.words().get(1);
    }

    private static Object select(Arguments words) {
        if (words.number(1) != 0) {
            throw new RedisError("DB index is out of range");
        }
        return Replies.OK;
    }

    private static Object time(Instant now) {
        return List.of(
                Long.toString(now.getEpochSecond()), Long.toString(TimeUnit.NANOSECONDS.toMicros(now.getNano())));
    }
}
