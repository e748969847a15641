package io.streamhouse.server.streams;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.StoredValue;
import io.streamhouse.catalog.table.StreamRules;
import io.streamhouse.sql.write.EntryRows;
import io.streamhouse.sql.write.NativeTable;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The keys that a stream has taken within its window, each with the id of its entry. They outlast trimming and crashes. */
final class DedupWindow {
    private static final int MOST_KEYS = 1_000_000;
    private static final int KEYS_PER_NOTE = 4096;
    private static final String NOTE = "dedup/";

    /** The first 128 bits of the SHA-256 of a key. */
    record Digest(long high, long low) {}

    /** The keys of one commit, from an entry on, as four numbers each: the digest and the id. */
    record Batch(long entry, long timeMicros, List<Long> keys) {}

    private final NativeTable table;
    private final StreamRules.Dedup rules;
    private final StreamNotes notes;
    private final MessageDigest sha;
    private final Map<Digest, StreamId> ids = new HashMap<>();
    private final Deque<Span> spans = new ArrayDeque<>();

    /** What is kept in memory of a batch. */
    private record Span(long entry, long timeMicros, List<Digest> digests) {}

    private @Nullable Batch filling;

    DedupWindow(NativeTable table, StreamRules.Dedup rules, StreamNotes notes) {
        this.table = table;
        this.rules = rules;
        this.notes = notes;
        try {
            sha = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
        notes.read(NOTE, Batch.class).stream()
                .sorted(Comparator.comparingLong(Batch::entry))
                .forEach(batch -> {
                    spans.add(new Span(batch.entry(), batch.timeMicros(), new ArrayList<>()));
                    List<Long> keys = batch.keys();
                    for (int at = 0; at < keys.size(); at += 4) {
                        hold(
                                new Digest(keys.get(at), keys.get(at + 1)),
                                new StreamId(keys.get(at + 2), keys.get(at + 3)));
                    }
                });
    }

    /** Null for an entry that lacks a part of the key, and is never a duplicate. */
    @Nullable
    Digest digest(@Nullable Object[] row) {
        sha.reset();
        for (int id : rules.columnIds()) {
            int index = table.schema().indexOf(id);
            if (row[index] == null) {
                return null;
            }
            // As text, which widening the column leaves as it is.
            add(
                    id + "",
                    StoredValue.write(table.columns().get(index).type(), requireNonNull(row[index]))
                            .getBytes(UTF_8));
        }
        List<byte[]> fields = rules.fields().isEmpty() ? List.of() : EntryRows.fields(table, row);
        for (String name : rules.fields()) {
            byte[] wanted = name.getBytes(UTF_8);
            int at = 0;
            while (at < fields.size() && !Arrays.equals(fields.get(at), wanted)) {
                at += 2;
            }
            if (at == fields.size()) {
                return null;
            }
            add(name, fields.get(at + 1));
        }
        ByteBuffer bits = ByteBuffer.wrap(sha.digest());
        return new Digest(bits.getLong(), bits.getLong());
    }

    private void add(String name, byte[] value) {
        sha.update((name + "=" + value.length + ":").getBytes(UTF_8));
        sha.update(value);
    }

    @Nullable
    StreamId find(Digest digest) {
        return ids.get(digest);
    }

    /** Forgetting a key early would let a duplicate in. */
    void requireRoom(long keys) {
        if (ids.size() + keys > MOST_KEYS) {
            throw new StreamhouseException(
                    ErrorCode.TOO_MANY_QUERIES,
                    "The deduplication window of " + table.name() + " would hold more than " + MOST_KEYS + " keys",
                    "Nothing was written. Try again later, or shorten dedup_window.");
        }
    }

    void remember(Digest digest, Entry entry) {
        Batch batch = filling;
        if (batch == null
                || batch.timeMicros() != entry.timeMicros()
                || batch.keys().size() == 4 * KEYS_PER_NOTE) {
            batch = new Batch(entry.number(), entry.timeMicros(), new ArrayList<>());
            filling = batch;
            spans.add(new Span(batch.entry(), batch.timeMicros(), new ArrayList<>()));
            notes.put(NOTE + batch.entry(), batch);
        }
        Collections.addAll(
                batch.keys(),
                digest.high(),
                digest.low(),
                entry.id().millis(),
                entry.id().sequence());
        hold(digest, entry.id());
    }

    private void hold(Digest digest, StreamId id) {
        ids.put(digest, id);
        spans.getLast().digests().add(digest);
    }

    void expire(long nowMicros) {
        long oldest = nowMicros - TimeUnit.MILLISECONDS.toMicros(rules.window().toMillis());
        while (!spans.isEmpty() && spans.getFirst().timeMicros() <= oldest) {
            Span span = spans.removeFirst();
            span.digests().forEach(ids::remove);
            notes.remove(NOTE + span.entry());
            filling = spans.isEmpty() ? null : filling;
        }
    }
}
