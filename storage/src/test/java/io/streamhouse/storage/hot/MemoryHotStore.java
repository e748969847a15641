package io.streamhouse.storage.hot;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.cut.OffsetRange;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.row.Key;
import io.streamhouse.storage.row.Version;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The hot tier in memory, for tests of what is built on it. Writes apply at once. */
public final class MemoryHotStore implements HotStore {
    private final Map<Long, MemoryTable> tables = new ConcurrentHashMap<>();

    @Override
    public void create(Generation generation) {
        tables.computeIfAbsent(generation.id(), id -> new MemoryTable(generation.schema()));
    }

    @Override
    public void drop(long generationId) {
        tables.remove(generationId);
    }

    @Override
    public Set<Long> generations() {
        return Set.copyOf(tables.keySet());
    }

    @Override
    public void trim(long generationId, long offset) {
        MemoryTable table = tables.get(generationId);
        if (table != null) {
            table.expireBefore(Math.max(table.startOffset(), Math.min(offset, table.endOffset())));
        }
    }

    @Override
    public MemoryTable table(Generation generation) {
        return requireNonNull(tables.get(generation.id()), "no such generation");
    }

    @Override
    public void close() {}

    /** One table. */
    public static final class MemoryTable implements HotTable {
        private final TableSchema schema;
        private final Map<Key, Version> rows = new HashMap<>();
        private final List<LogRecord> log = new ArrayList<>();
        private long start;

        MemoryTable(TableSchema schema) {
            this.schema = schema;
        }

        public synchronized void expireBefore(long offset) {
            start = offset;
        }

        @Override
        public TableSchema schema() {
            return schema;
        }

        @Override
        public synchronized long startOffset() {
            return start;
        }

        @Override
        public synchronized long endOffset() {
            return log.size();
        }

        @Override
        public void read(OffsetRange range, Consumer<LogRecord> records) {
            List<LogRecord> part;
            synchronized (this) {
                if (range.from() < start) {
                    throw new LogLostException("the log starts at " + start);
                }
                part = List.copyOf(log.subList((int) range.from(), (int) range.to()));
            }
            part.forEach(records);
        }

        @Override
        public synchronized Version lookup(Object[] row) {
            return rows.get(Key.of(schema, row));
        }

        @Override
        public synchronized BitSet contains(List<Key> keys) {
            BitSet found = new BitSet();
            for (int index = 0; index < keys.size(); index++) {
                found.set(index, rows.containsKey(keys.get(index)));
            }
            return found;
        }

        private synchronized long put(Object[] row, Version next) {
            Key key = Key.of(schema, row);
            Version old = next == null ? rows.remove(key) : rows.put(key, next);
            if (old != null) {
                log.add(new LogRecord(
                        log.size(), next == null ? LogRecord.Kind.DELETE : LogRecord.Kind.UPDATE_BEFORE, old));
            }
            if (next != null) {
                log.add(new LogRecord(
                        log.size(), old == null ? LogRecord.Kind.INSERT : LogRecord.Kind.UPDATE_AFTER, next));
            }
            return log.size();
        }

        @Override
        public HotWriter writer() {
            return new HotWriter() {
                private long last = -1;

                @Override
                public void upsert(Version version) {
                    last = put(version.values(), version);
                }

                @Override
                public void delete(Object[] row) {
                    last = put(row, null);
                }

                @Override
                public long flush() {
                    return last < 0 ? endOffset() : last;
                }
            };
        }
    }
}
