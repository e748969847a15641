package io.streamhouse.server.redis;

import io.streamhouse.server.streams.Group;
import io.streamhouse.server.streams.StreamId;
import io.streamhouse.server.streams.StreamLog;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** The subcommands of XINFO. */
final class InfoCommands {
    private static final long DEFAULT_COUNT = 10;

    private InfoCommands() {}

    static Supplier<?> consumers(Pipeline pipeline, Arguments words) {
        return on(
                pipeline,
                words,
                log -> GroupCommands.group(log, words).members().values().stream()
                        .map(member -> pipeline.counted(Replies.Fields.of(
                                "name", member.name(),
                                "pending", member.pending().size(),
                                "idle", Math.max(0, log.nowMillis() - member.seenMillis()))))
                        .toList());
    }

    static Supplier<?> groups(Pipeline pipeline, Arguments words) {
        return on(
                pipeline,
                words,
                log -> log.groups().all().stream()
                        .map(group -> pipeline.counted(Replies.Fields.of(
                                "name", group.name(),
                                "consumers", group.members().size(),
                                "pending", group.pending().size(),
                                "last-delivered-id", group.lastId(),
                                "entries-read", entriesRead(group),
                                "lag", lag(log, group))))
                        .toList());
    }

    static Supplier<?> stream(Pipeline pipeline, Arguments words) {
        return on(pipeline, words, log -> {
            List<Object> items = new ArrayList<>(List.of(
                    "length",
                    log.length(),
                    "radix-tree-keys",
                    0,
                    "radix-tree-nodes",
                    0,
                    "last-generated-id",
                    log.lastId(),
                    "max-deleted-entry-id",
                    StreamId.ZERO,
                    "entries-added",
                    log.end() - 1,
                    "recorded-first-entry-id",
                    firstId(log)));
            if (words.size() == 3) {
                Collections.addAll(
                        items,
                        "groups",
                        log.groups().all().size(),
                        "first-entry",
                        outermost(pipeline, log, false),
                        "last-entry",
                        outermost(pipeline, log, true));
            } else {
                long count = count(words);
                Collections.addAll(
                        items,
                        "entries",
                        pipeline.entries(log, log.first(), log.end(), false, count),
                        "groups",
                        log.groups().all().stream()
                                .map(group -> full(pipeline, log, group, count))
                                .toList());
            }
            return new Replies.Fields(items);
        });
    }

    private static long count(Arguments words) {
        if (!words.is(3, "FULL") || (words.size() != 4 && !(words.size() == 6 && words.is(4, "COUNT")))) {
            throw GroupCommands.misspelt(words);
        }
        long count = words.size() == 4 ? DEFAULT_COUNT : words.number(5);
        return count < 0 ? DEFAULT_COUNT : count == 0 ? Long.MAX_VALUE : count;
    }

    private static Object outermost(Pipeline pipeline, StreamLog log, boolean last) {
        return log.length() == 0
                ? Replies.Nothing.STRING
                : pipeline.entries(log, log.first(), log.end(), last, 1).get(0);
    }

    private static Object full(Pipeline pipeline, StreamLog log, Group group, long count) {
        return Replies.Fields.of(
                "name", group.name(),
                "last-delivered-id", group.lastId(),
                "entries-read", entriesRead(group),
                "lag", lag(log, group),
                "pel-count", group.pending().size(),
                "pending",
                        group.pending().values().stream()
                                .limit(count)
                                .map(each -> pipeline.counted(
                                        List.of(each.id(), each.consumer(), each.deliveredMillis(), each.deliveries())))
                                .toList(),
                "consumers",
                        group.members().values().stream()
                                .map(member -> full(pipeline, member, count))
                                .toList());
    }

    private static Object full(Pipeline pipeline, Group.Member member, long count) {
        return pipeline.counted(Replies.Fields.of(
                "name", member.name(),
                "seen-time", member.seenMillis(),
                "pel-count", member.pending().size(),
                "pending",
                        member.pending().values().stream()
                                .limit(count)
                                .map(each ->
                                        pipeline.counted(List.of(each.id(), each.deliveredMillis(), each.deliveries())))
                                .toList()));
    }

    private static StreamId firstId(StreamLog log) {
        return log.length() == 0 ? StreamId.ZERO : log.entry(log.first()).id();
    }

    private static Object entriesRead(Group group) {
        return group.entriesRead() == Group.UNKNOWN ? Replies.Nothing.STRING : group.entriesRead();
    }

    /** By the rules of Redis, which can count only from the ends of a stream. */
    private static Object lag(StreamLog log, Group group) {
        long added = log.end() - 1;
        if (added == 0) {
            return 0;
        }
        if (group.entriesRead() != Group.UNKNOWN) {
            return added - group.entriesRead();
        }
        StreamId id = group.lastId();
        if (id.isAfter(log.lastId())) {
            return Replies.Nothing.STRING;
        }
        if (log.length() == 0 || id.equals(log.lastId())) {
            return 0;
        }
        return id.isAfter(firstId(log)) ? Replies.Nothing.STRING : log.end() - log.after(id);
    }

    private static Supplier<?> on(Pipeline pipeline, Arguments words, Function<StreamLog, Object> work) {
        return pipeline.on(words.text(2), log -> {
            if (log == null) {
                throw new RedisError("no such key");
            }
            return work.apply(log);
        });
    }
}
