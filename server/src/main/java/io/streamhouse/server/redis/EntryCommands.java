package io.streamhouse.server.redis;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.server.streams.StreamId;
import io.streamhouse.server.streams.StreamLog;
import io.streamhouse.server.tables.StreamAccess;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** XADD, XLEN, XRANGE, XREVRANGE and XTRIM. */
final class EntryCommands {
    /** An id of which the server chooses the sequence, or with null both parts. */
    private record Wanted(@Nullable StreamId id, boolean anySequence) {
        static Wanted parse(Arguments words, int index) {
            if (index == words.size() || words.is(index, "*")) {
                return new Wanted(null, true);
            }
            String text = words.shown(index);
            return text.endsWith("-*")
                    ? new Wanted(Arguments.id(text.substring(0, text.length() - 1) + "0", 0), true)
                    : new Wanted(words.id(index), false);
        }

        @Nullable
        StreamId after(StreamId last) {
            if (last.equals(StreamId.MAX)) {
                throw new RedisError("The stream has exhausted the last possible ID, unable to add more items");
            }
            if (id == null) {
                return null;
            }
            boolean follows = anySequence && id.millis() == last.millis() && last.sequence() != -1;
            if (!follows && !id.isAfter(last)) {
                throw new RedisError("The ID specified in XADD is equal or smaller than the target stream top item");
            }
            return follows ? last.next() : id;
        }
    }

    private EntryCommands() {}

    static Supplier<?> add(Pipeline pipeline, Arguments words) {
        Trim trim = Trim.parse(words, true);
        Wanted wanted = Wanted.parse(words, trim.end());
        trim.check(true);
        int count = words.size() - trim.end() - 1;
        if (count < 2 || count % 2 == 1) {
            throw RedisError.arity("xadd");
        }
        if (!wanted.anySequence() && StreamId.ZERO.equals(wanted.id())) {
            throw new RedisError("The ID specified in XADD must be greater than 0-0");
        }
        StreamAccess stream = trim.creates() ? pipeline.findOrCreate(words.text(1)) : pipeline.find(words.text(1));
        if (stream == null) {
            return () -> Replies.Nothing.STRING;
        }
        if (trim.trims()) {
            stream.requireTrimmable();
        }
        List<byte[]> fields = words.words().subList(trim.end() + 1, words.size());
        Function<StreamLog, @Nullable Object[]> prepared = stream.prepare(rows -> rows.ofFields(fields, 1));
        return pipeline.onAdmitted(stream, log -> {
            if (log == null) {
                throw RedisError.of(stream.dropped());
            }
            StreamId id = wanted.after(log.lastId());
            @Nullable Object[] row;
            try {
                row = prepared.apply(log);
                log.requireRoom(1);
            } catch (StreamhouseException e) {
                throw RedisError.of(e);
            }
            StreamId given = log.append(row, id).id();
            trim.apply(log);
            return given;
        });
    }

    static Supplier<?> length(Pipeline pipeline, Arguments words) {
        return pipeline.on(words.text(1), log -> log == null ? 0 : log.length());
    }

    static Supplier<?> range(Pipeline pipeline, Arguments words, boolean backwards) {
        StreamId start = words.start(backwards ? 3 : 2);
        StreamId end = words.end(backwards ? 2 : 3);
        long count = count(words);
        return pipeline.<Object>on(words.text(1), log -> {
            if (log == null) {
                return List.of();
            }
            return count <= 0
                    ? Replies.Nothing.ARRAY
                    : pipeline.entries(log, log.from(start), log.after(end), backwards, count);
        });
    }

    private static long count(Arguments words) {
        long count = Long.MAX_VALUE;
        for (int at = 4; at < words.size(); at += 2) {
            if (!words.isOption(at, "COUNT")) {
                throw RedisError.syntax();
            }
            count = words.number(at + 1);
        }
        return count;
    }

    static Supplier<?> trim(Pipeline pipeline, Arguments words) {
        Trim trim = Trim.parse(words, false);
        trim.check(false);
        StreamAccess stream = pipeline.find(words.text(1));
        if (stream != null) {
            stream.requireTrimmable();
        }
        return pipeline.onAdmitted(stream, log -> log == null ? 0 : trim.apply(log));
    }
}
