package io.streamhouse.server.redis;

import io.streamhouse.server.streams.Group;
import io.streamhouse.server.streams.StreamId;
import io.streamhouse.server.streams.StreamLog;
import io.streamhouse.server.tables.StreamAccess;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Supplier;

/** The subcommands of XGROUP, whose words are the key, the group and more. */
final class GroupCommands {
    private record Options(boolean createsStream, long entriesRead) {
        static Options parse(Arguments words, boolean creating) {
            boolean createsStream = false;
            long entriesRead = Group.UNKNOWN;
            for (int at = 5; at < words.size(); at++) {
                if (creating && words.is(at, "MKSTREAM")) {
                    createsStream = true;
                } else if (words.isOption(at, "ENTRIESREAD")) {
                    entriesRead = words.number(++at);
                    if (entriesRead < Group.UNKNOWN) {
                        throw new RedisError("value for ENTRIESREAD must be positive or -1");
                    }
                } else {
                    throw misspelt(words);
                }
            }
            return new Options(createsStream, entriesRead);
        }
    }

    private GroupCommands() {}

    static RedisError misspelt(Arguments words) {
        return new RedisError("unknown subcommand or wrong number of arguments for '" + words.inMessage(1) + "'. Try "
                + words.inMessage(0).toUpperCase(Locale.ROOT) + " HELP.");
    }

    static Supplier<?> create(Pipeline pipeline, Arguments words) {
        Options options = Options.parse(words, true);
        String name = words.text(3);
        GroupLimits.requireName(name);

        if (options.createsStream()) {
            if (!words.is(4, "$")) {
                words.id(4);
            }
            pipeline.findOrCreate(words.text(2));
        }
        return on(pipeline, words, log -> {
            StreamId id = words.is(4, "$") ? log.lastId() : words.id(4);
            if (log.groups().find(name) != null) {
                throw new RedisError("BUSYGROUP", "Consumer Group name already exists");
            }
            GroupLimits.requireGroup(log);
            log.groups().create(name, id, options.entriesRead());
            return Replies.OK;
        });
    }

    static Supplier<?> setId(Pipeline pipeline, Arguments words) {
        Options options = Options.parse(words, false);
        return waking(pipeline, words, log -> {
            Group group = group(log, words);
            if (words.size() > 7) {
                throw misspelt(words);
            }
            group.moveTo(words.is(4, "$") ? log.lastId() : words.idOrLimit(4, 0), options.entriesRead());
            return Replies.OK;
        });
    }

    static Supplier<?> destroy(Pipeline pipeline, Arguments words) {
        return waking(pipeline, words, log -> log.groups().destroy(words.text(3)) ? 1 : 0);
    }

    static Supplier<?> createConsumer(Pipeline pipeline, Arguments words) {
        return on(pipeline, words, log -> {
            Group group = group(log, words);
            if (group.members().containsKey(words.text(4))) {
                return 0;
            }
            GroupLimits.requireConsumer(group, words.text(4));
            group.see(words.text(4), log.nowMillis());
            return 1;
        });
    }

    static Supplier<?> deleteConsumer(Pipeline pipeline, Arguments words) {
        return on(pipeline, words, log -> group(log, words).remove(words.text(4)));
    }

    static Group group(StreamLog log, Arguments words) {
        Group group = log.groups().find(words.text(3));
        if (group == null) {
            throw new RedisError(
                    "NOGROUP",
                    "No such consumer group '" + words.inMessage(3) + "' for key name '" + words.inMessage(2) + "'");
        }
        return group;
    }

    /** For what moves or ends a whole group. The readers that are woken get their turn after this. */
    private static Supplier<?> waking(Pipeline pipeline, Arguments words, Function<StreamLog, Object> work) {
        StreamAccess stream = pipeline.find(words.text(2));
        if (stream != null) {
            stream.requireManageable();
        }
        return on(pipeline, words, log -> {
            if (stream != null) {
                pipeline.waits().wake(stream.table().id());
            }
            return work.apply(log);
        });
    }

    private static Supplier<?> on(Pipeline pipeline, Arguments words, Function<StreamLog, Object> work) {
        return pipeline.on(words.text(2), log -> {
            if (log == null) {
                throw new RedisError(
                        "The XGROUP subcommand requires the key to exist. Note that for CREATE you may want to use"
                                + " the MKSTREAM option to create an empty stream automatically.");
            }
            return work.apply(log);
        });
    }
}
