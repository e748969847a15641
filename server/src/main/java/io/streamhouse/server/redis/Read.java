package io.streamhouse.server.redis;

import io.streamhouse.server.streams.Group;
import io.streamhouse.server.streams.StreamId;
import io.streamhouse.server.streams.StreamLog;
import io.streamhouse.server.tables.StreamAccess;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One XREAD or XREADGROUP, which may be attempted many times while it blocks. */
final class Read {
    private static final long NEVER = -1;
    private static final int MOST_KEYS = 1000;

    private final Arguments words;
    private final boolean ofGroup;
    private int groupAt;
    private int keysAt;
    private int keyCount;
    private long count = Long.MAX_VALUE;
    private long blockMillis = NEVER;
    private boolean tracked = true;

    /** What each key is read after, which {@code $} fixes at the first attempt. {@code >} is the highest id, as in Redis. */
    private final Map<Integer, StreamId> after = new HashMap<>();

    Read(Arguments words) {
        this.words = words;
        ofGroup = words.is(0, "XREADGROUP");
        int at = 1;
        while (at < words.size() && keysAt == 0) {
            at += option(at);
        }
        if (keysAt == 0) {
            throw RedisError.syntax();
        }
        if (ofGroup && groupAt == 0) {
            throw new RedisError("Missing GROUP option for XREADGROUP");
        }
        if (keyCount > MOST_KEYS) {
            throw new RedisError("a read takes at most " + MOST_KEYS + " keys");
        }
    }

    /** Returns how many words it has. */
    private int option(int at) {
        if (words.isOption(at, "BLOCK")) {
            blockMillis = words.number(at + 1, "timeout is not an integer or out of range");
            if (blockMillis < 0) {
                throw new RedisError("timeout is negative");
            }
        } else if (words.isOption(at, "COUNT")) {
            long given = words.number(at + 1);
            count = given > 0 ? given : Long.MAX_VALUE;
        } else if (words.isOption(at, "STREAMS")) {
            keysAt = at + 1;
            keyCount = (words.size() - keysAt) / 2;
            if (keysAt + 2 * keyCount != words.size()) {
                throw new RedisError(
                        "Unbalanced XREAD list of streams: for each stream key an ID or '$' must be specified.");
            }
        } else if (words.is(at, "GROUP") && at + 2 < words.size()) {
            requireGroup("GROUP");
            groupAt = at + 1;
            return 3;
        } else if (words.is(at, "NOACK")) {
            requireGroup("NOACK");
            tracked = false;
            return 1;
        } else {
            throw RedisError.syntax();
        }
        return 2;
    }

    private void requireGroup(String option) {
        if (!ofGroup) {
            throw new RedisError(
                    "The " + option + " option is only supported by XREADGROUP. You called XREAD instead.");
        }
    }

    boolean blocks() {
        return blockMillis != NEVER;
    }

    long blockNanos() {
        return blockMillis == 0 ? Long.MAX_VALUE : TimeUnit.MILLISECONDS.toNanos(blockMillis);
    }

    /** Those of its streams that exist. */
    List<StreamAccess> streams(Pipeline pipeline) {
        List<StreamAccess> streams = new ArrayList<>();
        for (int key = 0; key < keyCount; key++) {
            StreamAccess stream = pipeline.findToRead(words.text(keysAt + key));
            if (stream != null) {
                streams.add(stream);
            }
        }
        return streams;
    }

    /** Gives {@code Nothing.ARRAY} if there is nothing to read. No key is read unless all of them can be. */
    Supplier<Object> attempt(Pipeline pipeline) {
        streams(pipeline);
        List<Supplier<StreamId>> starts = IntStream.range(0, keyCount)
                .mapToObj(key -> pipeline.on(words.text(keysAt + key), log -> {
                    pipeline.requireRoom();
                    return start(key, log);
                }))
                .toList();
        List<Supplier<Optional<List<Object>>>> reads = IntStream.range(0, keyCount)
                .mapToObj(key -> pipeline.on(words.text(keysAt + key), log -> {
                    List<StreamId> all = starts.stream().map(Supplier::get).toList();
                    return log == null || !pipeline.hasRoom()
                            ? Optional.<List<Object>>empty()
                            : read(pipeline, log, all.get(key));
                }))
                .toList();
        return () -> {
            List<List<Object>> pairs = new ArrayList<>();
            for (int key = 0; key < keyCount; key++) {
                String name = words.text(keysAt + key);
                reads.get(key).get().ifPresent(entries -> pairs.add(List.of(name, entries)));
            }
            return pairs.isEmpty() ? Replies.Nothing.ARRAY : new Replies.ByKey(pairs);
        };
    }

    private StreamId start(int key, @Nullable StreamLog log) {
        Group group = ofGroup && log != null ? log.groups().find(words.text(groupAt)) : null;
        if (ofGroup && group == null) {
            throw missing(key, log);
        }
        StreamId start = after.computeIfAbsent(key, any -> parse(keysAt + keyCount + key, log));
        if (log != null && group != null) {
            GroupLimits.requireConsumer(group, words.text(groupAt + 1));
            if (tracked && start.equals(StreamId.MAX) && log.lastId().isAfter(group.lastId())) {
                GroupLimits.requirePending(log, 1);
            }
        }
        return start;
    }

    private RedisError missing(int key, @Nullable StreamLog log) {
        if (!after.containsKey(key)) {
            return new RedisError(
                    "NOGROUP",
                    "No such key '" + words.inMessage(keysAt + key) + "' or consumer group '" + words.inMessage(groupAt)
                            + "' in XREADGROUP with GROUP option");
        }
        return log == null
                ? new RedisError("UNBLOCKED", "the stream key no longer exists")
                : new RedisError("NOGROUP", "the consumer group this client was blocked on no longer exists");
    }

    private StreamId parse(int index, @Nullable StreamLog log) {
        if (words.is(index, "$")) {
            if (ofGroup) {
                throw new RedisError(
                        "The $ ID is meaningless in the context of XREADGROUP: you want to read the history of"
                                + " this consumer by specifying a proper ID, or use the > ID to get new messages. The $ ID would just"
                                + " return an empty result set.");
            }
            return log == null ? StreamId.ZERO : log.lastId();
        }
        if (words.is(index, ">")) {
            if (!ofGroup) {
                throw new RedisError(
                        "The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option.");
            }
            return StreamId.MAX;
        }
        return words.id(index);
    }

    private Optional<List<Object>> read(Pipeline pipeline, StreamLog log, StreamId start) {
        List<Object> entries = new ArrayList<>();
        Group group = ofGroup ? log.groups().find(words.text(groupAt)) : null;
        if (group != null && !start.equals(StreamId.MAX)) {
            return Optional.of(new Delivery(pipeline, log, group, words.text(groupAt + 1)).again(start, count));
        }
        if (group != null) {
            entries.addAll(new Delivery(pipeline, log, group, words.text(groupAt + 1)).fresh(count, tracked));
        } else if (!ofGroup) {
            log.read(
                    log.after(start),
                    log.end(),
                    false,
                    count,
                    entry -> pipeline.hasRoom() && entries.add(pipeline.entry(log, entry)));
        }
        return entries.isEmpty() ? Optional.empty() : Optional.of(entries);
    }
}
