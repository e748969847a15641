package io.streamhouse.server.redis;

import static java.util.Objects.requireNonNull;

import io.streamhouse.server.streams.Group;
import io.streamhouse.server.streams.StreamId;
import io.streamhouse.server.streams.StreamLog;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** XACK, XPENDING, XCLAIM and XAUTOCLAIM, whose words are the key, the group and more. */
final class PendingCommands {
    private static final long DEFAULT_CLAIMS = 100;
    private static final long LOOKS_PER_CLAIM = 10;
    private static final long MOST_CLAIMS = Long.MAX_VALUE / 16;

    /** The options of XCLAIM. A negative count of deliveries is left to go on. */
    private record Claim(boolean force, boolean justId, long deliveredMillis, long deliveries, StreamId lastId) {
        static Claim parse(Arguments words, int from, long now) {
            boolean force = false;
            boolean justId = false;
            long time = now;
            long deliveries = -1;
            StreamId lastId = StreamId.ZERO;
            for (int at = from; at < words.size(); at++) {
                if (words.is(at, "FORCE")) {
                    force = true;
                } else if (words.is(at, "JUSTID")) {
                    justId = true;
                } else if (words.isOption(at, "IDLE")) {
                    time = now - words.number(++at, "Invalid IDLE option argument for XCLAIM");
                } else if (words.isOption(at, "TIME")) {
                    time = words.number(++at, "Invalid TIME option argument for XCLAIM");
                } else if (words.isOption(at, "RETRYCOUNT")) {
                    deliveries = words.number(++at, "Invalid RETRYCOUNT option argument for XCLAIM");
                } else if (words.isOption(at, "LASTID")) {
                    lastId = words.id(++at);
                } else {
                    throw new RedisError("Unrecognized XCLAIM option '" + words.inMessage(at) + "'");
                }
            }
            return new Claim(force, justId, time < 0 || time > now ? now : time, deliveries, lastId);
        }
    }

    private PendingCommands() {}

    static Supplier<?> acknowledge(Pipeline pipeline, Arguments words) {
        return pipeline.on(words.text(1), log -> {
            Group group = log == null ? null : log.groups().find(words.text(2));
            if (group == null) {
                return 0;
            }
            int acknowledged = 0;
            for (StreamId id :
                    IntStream.range(3, words.size()).mapToObj(words::id).toList()) {
                acknowledged += group.acknowledge(id) ? 1 : 0;
            }
            return acknowledged;
        });
    }

    static Supplier<?> pending(Pipeline pipeline, Arguments words) {
        if (words.size() == 3) {
            return on(pipeline, words, (log, group) -> summary(group));
        }
        if (words.size() < 6 || words.size() > 9) {
            throw RedisError.syntax();
        }
        int at = words.is(3, "IDLE") ? 5 : 3;
        long leastIdle = at == 5 ? words.number(4) : 0;
        if (words.size() < at + 3) {
            throw RedisError.syntax();
        }
        long count = Math.max(0, words.number(at + 2));
        StreamId start = words.start(at);
        StreamId end = words.end(at + 1);
        return on(pipeline, words, (log, group) -> {
            NavigableMap<StreamId, Group.Pending> all = group.pending();
            if (words.size() > at + 3) {
                Group.Member member = group.members().get(words.text(at + 3));
                all = member == null ? Collections.emptyNavigableMap() : member.pending();
            }
            long now = log.nowMillis();
            List<Object> found = new ArrayList<>();
            for (Group.Pending each : all.tailMap(start, true).values()) {
                if (found.size() == count || each.id().isAfter(end)) {
                    break;
                }
                if (idle(each, now) >= leastIdle) {
                    found.add(
                            pipeline.counted(List.of(each.id(), each.consumer(), idle(each, now), each.deliveries())));
                }
            }
            return found;
        });
    }

    private static Object summary(Group group) {
        NavigableMap<StreamId, Group.Pending> all = group.pending();
        if (all.isEmpty()) {
            return List.of(0, Replies.Nothing.STRING, Replies.Nothing.STRING, Replies.Nothing.ARRAY);
        }
        return List.of(
                all.size(),
                all.firstKey(),
                all.lastKey(),
                group.members().values().stream()
                        .filter(member -> !member.pending().isEmpty())
                        .map(member -> List.of(
                                member.name(), Integer.toString(member.pending().size())))
                        .toList());
    }

    static Supplier<?> claim(Pipeline pipeline, Arguments words) {
        return on(pipeline, words, (log, group) -> {
            long leastIdle = words.number(4, "Invalid min-idle-time argument for XCLAIM");
            List<StreamId> ids = new ArrayList<>();
            while (5 + ids.size() < words.size() && Arguments.parseId(words.shown(5 + ids.size()), 0) != null) {
                ids.add(words.id(5 + ids.size()));
            }
            long now = log.nowMillis();
            Claim claim = Claim.parse(words, 5 + ids.size(), now);
            GroupLimits.requirePending(log, claim.force() ? ids.size() : 0);
            Delivery delivery = delivery(pipeline, words, log, group);
            if (claim.lastId().isAfter(group.lastId())) {
                group.moveTo(claim.lastId(), group.entriesRead());
            }
            List<Object> claimed = new ArrayList<>();
            for (StreamId id : ids) {
                Group.Pending held = group.pending().get(id);
                Group.Pending pending = held == null && claim.force() ? forced(log, id) : held;
                if (pending == null || !pipeline.hasRoom()) {
                    continue;
                }
                if (delivery.isTrimmed(pending)) {
                    group.acknowledge(id);
                } else if (held == null || idle(pending, now) >= leastIdle) {
                    long deliveries = claim.deliveries() >= 0
                            ? claim.deliveries()
                            : pending.deliveries() + (claim.justId() ? 0 : 1);
                    claimed.add(delivery.claim(pending, claim.deliveredMillis(), deliveries, claim.justId()));
                }
            }
            return claimed;
        });
    }

    /** Null unless the stream has the entry. */
    private static Group.@Nullable Pending forced(StreamLog log, StreamId id) {
        long number = log.from(id);
        return number < log.end() && log.entry(number).id().equals(id) ? new Group.Pending(id, number, "", 0, 1) : null;
    }

    static Supplier<?> autoClaim(Pipeline pipeline, Arguments words) {
        long leastIdle = words.number(4, "Invalid min-idle-time argument for XAUTOCLAIM");
        StreamId start = words.start(5);
        long count = DEFAULT_CLAIMS;
        boolean justId = false;
        for (int at = 6; at < words.size(); at++) {
            if (words.isOption(at, "COUNT")) {
                count = words.number(++at, "COUNT must be > 0");
                if (count < 1 || count > MOST_CLAIMS) {
                    throw new RedisError("COUNT must be > 0");
                }
            } else if (words.is(at, "JUSTID")) {
                justId = true;
            } else {
                throw RedisError.syntax();
            }
        }
        long most = count;
        boolean idsAlone = justId;
        return on(
                pipeline,
                words,
                (log, group) -> sweep(delivery(pipeline, words, log, group), start, leastIdle, most, idsAlone));
    }

    private static Object sweep(Delivery delivery, StreamId start, long leastIdle, long count, boolean justId) {
        NavigableMap<StreamId, Group.Pending> all = delivery.group().pending();
        long now = delivery.log().nowMillis();
        List<Object> claimed = new ArrayList<>();
        List<Object> trimmed = new ArrayList<>();
        StreamId next = all.ceilingKey(start);
        for (long looks = count * LOOKS_PER_CLAIM;
                next != null
                        && looks > 0
                        && claimed.size() + trimmed.size() < count
                        && delivery.pipeline().hasRoom();
                looks--) {
            Group.Pending pending = requireNonNull(all.get(next));
            if (delivery.isTrimmed(pending)) {
                delivery.group().acknowledge(next);
                trimmed.add(delivery.pipeline().counted(next));
            } else if (idle(pending, now) >= leastIdle) {
                claimed.add(delivery.claim(pending, now, pending.deliveries() + (justId ? 0 : 1), justId));
            }
            next = all.higherKey(next);
        }
        return List.of(next == null ? StreamId.ZERO : next, claimed, trimmed);
    }

    private static Delivery delivery(Pipeline pipeline, Arguments words, StreamLog log, Group group) {
        pipeline.requireRoom();
        GroupLimits.requireConsumer(group, words.text(3));
        return new Delivery(pipeline, log, group, words.text(3));
    }

    private static long idle(Group.Pending pending, long nowMillis) {
        return Math.max(0, nowMillis - pending.deliveredMillis());
    }

    private static Supplier<?> on(Pipeline pipeline, Arguments words, BiFunction<StreamLog, Group, Object> work) {
        return pipeline.on(words.text(1), log -> {
            Group group = log == null ? null : log.groups().find(words.text(2));
            if (log == null || group == null) {
                throw new RedisError(
                        "NOGROUP",
                        "No such key '" + words.inMessage(1) + "' or consumer group '" + words.inMessage(2) + "'");
            }
            return work.apply(log, group);
        });
    }
}
