package io.streamhouse.server.redis;

import io.streamhouse.server.streams.Group;
import io.streamhouse.server.streams.StreamId;
import io.streamhouse.server.streams.StreamLog;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;

/** Gives entries to one consumer of a group. It stops early when the reply is full, and delivers only what the reply has. */
record Delivery(Pipeline pipeline, StreamLog log, Group group, String consumer) {
    /** Those that the group has not read. */
    List<Object> fresh(long count, boolean tracked) {
        List<Object> entries = new ArrayList<>();
        long from = log.after(group.lastId());
        long most = tracked ? Math.min(count, GroupLimits.pendingRoom(log)) : count;
        if (from == log.end()) {
            return entries;
        }
        long now = log.nowMillis();
        String name = group.see(consumer, now).name();
        log.read(from, log.end(), false, most, entry -> {
            if (!pipeline.hasRoom()) {
                return false;
            }
            // Redis counts on from what it was told, and otherwise knows only the two ends of the stream.
            boolean known = entry.number() == log.first() || entry.number() == log.end() - 1;
            long read = group.entriesRead();
            group.moveTo(entry.id(), read != Group.UNKNOWN ? read + 1 : known ? entry.number() : Group.UNKNOWN);
            if (tracked) {
                group.deliver(new Group.Pending(entry.id(), entry.number(), name, now, 1));
            }
            return entries.add(pipeline.entry(log, entry));
        });
        return entries;
    }

    /** The consumer's pending ones after an id. */
    List<Object> again(StreamId after, long count) {
        List<Object> entries = new ArrayList<>();
        long now = log.nowMillis();
        NavigableMap<StreamId, Group.Pending> own = group.see(consumer, now).pending();
        for (Map.Entry<StreamId, Group.Pending> next = own.higherEntry(after);
                next != null && entries.size() < count && pipeline.hasRoom();
                next = own.higherEntry(next.getKey())) {
            Group.Pending pending = next.getValue();
            entries.add(
                    isTrimmed(pending)
                            ? pipeline.counted(List.of(pending.id(), Replies.Nothing.ARRAY))
                            : claim(pending, now, pending.deliveries() + 1, false));
        }
        return entries;
    }

    boolean isTrimmed(Group.Pending pending) {
        return pending.entry() < log.first();
    }

    /** Takes over an entry that is in the stream, while the reply has room, and returns its part of the reply. */
    Object claim(Group.Pending pending, long deliveredMillis, long deliveries, boolean justId) {
        String name = group.see(consumer, log.nowMillis()).name();
        group.deliver(new Group.Pending(pending.id(), pending.entry(), name, deliveredMillis, deliveries));
        return justId ? pipeline.counted(pending.id()) : pipeline.entry(log, log.entry(pending.entry()));
    }
}
