package io.streamhouse.server.redis;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.read.Session;
import io.streamhouse.server.streams.Entry;
import io.streamhouse.server.streams.StreamLog;
import io.streamhouse.server.tables.StreamAccess;
import io.streamhouse.server.tables.Streams;
import io.streamhouse.sql.write.EntryRows;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gathers what a client's consecutive commands do to the streams of one schema, so that it takes one commit. */
final class Pipeline {
    static final int MOST_REPLY_BYTES = 32 << 20;

    private static final int BYTES_OF_A_PART = 32;

    /** Its result is there once the pipeline has been flushed. */
    private static final class Step<T> implements Supplier<T> {
        final long tableId;
        final Function<@Nullable StreamLog, T> work;

        @Nullable
        T result;

        @Nullable
        RedisError error;

        Step(long tableId, Function<@Nullable StreamLog, T> work) {
            this.tableId = tableId;
            this.work = work;
        }

        void run(@Nullable StreamLog log) {
            try {
                result = work.apply(log);
            } catch (RedisError e) {
                error = e;
            }
        }

        @Override
        public T get() {
            if (error != null) {
                throw error;
            }
            return requireNonNull(result);
        }
    }

    private final Streams streams;
    private final Keys keys;
    private final Waits waits;
    private final Session session;
    private final boolean atomic;
    private final Map<String, StreamAccess> found = new HashMap<>();
    private final List<Step<?>> steps = new ArrayList<>();
    private long schemaId;
    private long replyBytes;

    /** An atomic one refuses what would take a second commit. */
    Pipeline(Streams streams, Keys keys, Waits waits, Session session, boolean atomic) {
        this.streams = streams;
        this.keys = keys;
        this.waits = waits;
        this.session = session;
        this.atomic = atomic;
    }

    Keys keys() {
        return keys;
    }

    Waits waits() {
        return waits;
    }

    Session session() {
        return session;
    }

    @Nullable
    StreamAccess find(String key) {
        return found.computeIfAbsent(key, any -> keys.find(session, key));
    }

    @Nullable
    StreamAccess findToRead(String key) {
        StreamAccess stream = find(key);
        if (stream != null) {
            stream.requireReadable();
        }
        return stream;
    }

    StreamAccess findOrCreate(String key) {
        StreamAccess stream = find(key);
        return stream != null ? stream : found.computeIfAbsent(key, any -> keys.findOrCreate(session, key));
    }

    boolean delete(String key) {
        flush();
        found.remove(key);
        return keys.delete(session, key);
    }

    /** Has work done on the key's stream, which the principal must be allowed to read, or on null if there is none. */
    <T> Supplier<T> on(String key, Function<@Nullable StreamLog, T> work) {
        return onAdmitted(findToRead(key), work);
    }

    /** The caller has checked that the principal may do this. */
    <T> Supplier<T> onAdmitted(@Nullable StreamAccess stream, Function<@Nullable StreamLog, T> work) {
        Step<T> step = new Step<>(stream == null ? 0 : stream.table().id(), work);
        if (stream != null) {
            enter(stream);
        }
        steps.add(step);
        return step;
    }

    /** Makes the stream's schema that of the next commit. */
    private void enter(StreamAccess stream) {
        if (schemaId != 0 && schemaId != stream.table().sourceId()) {
            if (atomic) {
                throw new RedisError("CROSSSLOT", "The streams of one transaction must be in one schema");
            }
            flush();
        }
        schemaId = stream.table().sourceId();
    }

    void flush() {
        try {
            if (schemaId == 0) {
                steps.forEach(step -> step.run(null));
            } else {
                streams.transact(schemaId, open -> steps.forEach(step -> step.run(open.find(step.tableId))));
            }
        } catch (RuntimeException e) {
            RedisError error = RedisError.of(e);
            steps.forEach(step -> step.error = error);
        }
        steps.clear();
        schemaId = 0;
    }

    /** Whether the replies so far leave room for more. */
    boolean hasRoom() {
        return replyBytes < MOST_REPLY_BYTES;
    }

    void requireRoom() {
        if (!hasRoom()) {
            throw new RedisError("the reply would be larger than " + (MOST_REPLY_BYTES >> 20)
                    + " MiB. Ask for less at a time, with COUNT.");
        }
    }

    /** Counts a small part of a reply, and refuses it if there is no room. */
    <T> T counted(T part) {
        requireRoom();
        replyBytes += 2 * BYTES_OF_A_PART;
        return part;
    }

    /** An entry as a part of a reply. */
    Object entry(StreamLog log, Entry entry) {
        List<byte[]> fields = EntryRows.fields(log.table(), entry.row());
        replyBytes += BYTES_OF_A_PART;
        fields.forEach(field -> replyBytes += BYTES_OF_A_PART + field.length);
        return List.of(entry.id(), fields);
    }

    /** All the entries of a range of numbers, up to the count, or an error. */
    List<Object> entries(StreamLog log, long from, long to, boolean backwards, long count) {
        List<Object> entries = new ArrayList<>();
        log.read(from, to, backwards, count, entry -> {
            requireRoom();
            return entries.add(entry(log, entry));
        });
        return entries;
    }
}
