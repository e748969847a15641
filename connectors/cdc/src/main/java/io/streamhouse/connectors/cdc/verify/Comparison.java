package io.streamhouse.connectors.cdc.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.storage.lake.SpillingSorter;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Compares a snapshot of a source's table with its replica, which is given as its rows at an earlier cut and its changes
 * since. The changes carry the replica to the snapshot's point; a row that changed inside the snapshot's {@link Bracket}
 * may be in any state that a commit there left it in. Rows are reduced to digests and sorted, on disk if need be.
 *
 * <p>Give it the replica's rows before its changes, and those in order. For one thread.
 */
public final class Comparison implements AutoCloseable {
    /**
     * What was found.
     *
     * @param keys the first few that differ, each after the word changed, missing, extra or repeated
     */
    public record Outcome(long sourceRows, long replicaRows, long differingRows, List<String> keys) {}

    static final int MOST_KEYS = 20;
    private static final int LONGEST_LABEL = 200;
    private static final int DIGEST_BYTES = 16;

    /** What one sorted entry says of its key. */
    private enum Fact {
        IN_SOURCE,
        IN_REPLICA,
        PUT,
        REMOVED
    }

    private static final List<Fact> FACTS = List.of(Fact.values());

    private final List<String> names;
    private final List<Integer> key;
    private final boolean keyless;
    private final SpillingSorter sorter;
    private final MessageDigest hash;
    private final List<String> differingKeys = new ArrayList<>();
    private long sourceRows;
    private long replicaRows;
    private long differingRows;

    /** With an empty key the rows are compared as multisets. */
    public Comparison(List<String> names, List<Integer> key, Path scratch, long memoryBytes) {
        this.names = names;
        keyless = key.isEmpty();
        this.key = keyless ? IntStream.range(0, names.size()).boxed().toList() : key;
        sorter = new SpillingSorter(scratch, memoryBytes);
        try {
            hash = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    public void sourceRow(@Nullable Object[] row) {
        add(Fact.IN_SOURCE, 0, row);
    }

    public void replicaRow(@Nullable Object[] row) {
        add(Fact.IN_REPLICA, 0, row);
    }

    /** One change of one key, by the commit at the position. An insert has no before, and a delete no after. */
    public void replicaChange(
            long position, @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after) {
        if (before != null && (keyless || after == null)) {
            add(Fact.REMOVED, position, before);
        }
        if (after != null) {
            add(Fact.PUT, position, after);
        }
    }

    private void add(Fact fact, long position, @Nullable Object[] row) {
        List<String> literals = Arrays.stream(row).map(Literals::of).toList();
        String label = key.stream()
                .map(index -> names.get(index) + " = " + literals.get(index))
                .collect(Collectors.joining(", "));
        byte[] shown =
                (label.length() > LONGEST_LABEL ? label.substring(0, LONGEST_LABEL) + "..." : label).getBytes(UTF_8);
        sorter.add(
                ByteBuffer.allocate(shown.length + DIGEST_BYTES)
                        .put(shown)
                        .put(digest(label), 0, DIGEST_BYTES)
                        .array(),
                ByteBuffer.allocate(1 + Long.BYTES + DIGEST_BYTES)
                        .put((byte) FACTS.indexOf(fact))
                        .putLong(position)
                        .put(digest(String.join(",", literals)), 0, DIGEST_BYTES)
                        .array());
    }

    private byte[] digest(String text) {
        return hash.digest(text.getBytes(UTF_8));
    }

    /** Can be called once. */
    public Outcome finish(Bracket bracket, Runnable checkCancelled) {
        byte[] current = null;
        Tally tally = new Tally(bracket);
        for (Iterator<SpillingSorter.Entry> entries = sorter.sorted(); entries.hasNext(); ) {
            checkCancelled.run();
            SpillingSorter.Entry entry = entries.next();
            if (current != null && !Arrays.equals(current, entry.key())) {
                judge(current, tally);
                tally = new Tally(bracket);
            }
            current = entry.key();
            ByteBuffer value = ByteBuffer.wrap(entry.value());
            tally.add(FACTS.get(value.get()), value.getLong(), new Digest(value.getLong(), value.getLong()));
        }
        if (current != null) {
            judge(current, tally);
        }
        return new Outcome(sourceRows, replicaRows, differingRows, List.copyOf(differingKeys));
    }

    private void judge(byte[] sortKey, Tally tally) {
        sourceRows += tally.inSource;
        if (keyless) {
            long nearest = Math.max(
                    Math.max(0, tally.copies - tally.maybeRemoved),
                    Math.min(tally.inSource, tally.copies + tally.maybePut));
            replicaRows += nearest;
            differ(Math.abs(nearest - tally.inSource), nearest < tally.inSource ? "missing" : "extra", sortKey);
        } else if (tally.inReplica > 1 || tally.inSource > 1) {
            replicaRows += tally.inReplica;
            differ(1, "repeated", sortKey);
        } else if (tally.states().contains(tally.source)) {
            replicaRows += tally.inSource;
        } else {
            boolean present = tally.states().stream().anyMatch(state -> !state.equals(Digest.ABSENT));
            replicaRows += present ? 1 : 0;
            differ(1, tally.inSource == 0 ? "extra" : present ? "changed" : "missing", sortKey);
        }
    }

    private void differ(long rows, String how, byte[] sortKey) {
        differingRows += rows;
        if (rows > 0 && differingKeys.size() < MOST_KEYS) {
            differingKeys.add(how + ": " + new String(sortKey, 0, sortKey.length - DIGEST_BYTES, UTF_8));
        }
    }

    @Override
    public void close() {
        sorter.close();
    }

    private record Digest(long high, long low) {
        static final Digest ABSENT = new Digest(0, 0);
    }

    /** All that is known of one key. */
    private static final class Tally {
        private final Bracket bracket;
        /** By commit, the state that it left the row in; under {@code seen}, the state before the bracket. */
        private final Map<Long, Digest> states = new HashMap<>();

        Digest source = Digest.ABSENT;
        long inSource;
        long inReplica;
        long copies;
        long maybePut;
        long maybeRemoved;

        Tally(Bracket bracket) {
            this.bracket = bracket;
            states.put(bracket.seen(), Digest.ABSENT);
        }

        void add(Fact fact, long position, Digest row) {
            if (fact == Fact.IN_SOURCE) {
                inSource++;
                source = row;
            } else if (fact == Fact.IN_REPLICA) {
                inReplica++;
                copies++;
                states.put(bracket.seen(), row);
            } else if (position <= bracket.mayHaveSeen()) {
                states.put(Math.max(position, bracket.seen()), fact == Fact.PUT ? row : Digest.ABSENT);
                if (position <= bracket.seen()) {
                    copies += fact == Fact.PUT ? 1 : -1;
                } else if (fact == Fact.PUT) {
                    maybePut++;
                } else {
                    maybeRemoved++;
                }
            }
        }

        Collection<Digest> states() {
            return states.values();
        }
    }
}
