package io.streamhouse.storage.hot;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.cut.OffsetRange;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Projection;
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
        tables.computeIfAbsent(generation.id(), id -> new MemoryTable(generation.schema(), new Stored()));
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
        return new MemoryTable(
                generation.schema(), requireNonNull(tables.get(generation.id()), "no such generation").stored);
    }

    @Override
    public void close() {}

    private record Row(TableSchema schema, Version version) {}

    private record Entry(long offset, LogRecord.Kind kind, Row row) {}

    private static final class Stored {
        final Map<Key, Row> rows = new HashMap<>();
        final List<Entry> log = new ArrayList<>();
        volatile long start;
    }

    /** One table, as seen with one schema. */
    public static final class MemoryTable implements HotTable {
        private final TableSchema schema;
        private final Stored stored;

        private MemoryTable(TableSchema schema, Stored stored) {
            this.schema = schema;
            this.stored = stored;
        }

        public void expireBefore(long offset) {
            stored.start = offset;
        }

        @Override
        public TableSchema schema() {
            return schema;
        }

        @Override
        public long startOffset() {
            return stored.start;
        }

        @Override
        public long endOffset() {
            synchronized (stored) {
                return stored.log.size();
            }
        }

        @Override
        public void read(OffsetRange range, Consumer<LogRecord> records) {
            List<Entry> part;
            synchronized (stored) {
                if (range.from() < stored.start) {
                    throw new LogLostException("the log starts at " + stored.start);
                }
                part = List.copyOf(stored.log.subList((int) range.from(), (int) range.to()));
            }
            part.forEach(entry -> records.accept(new LogRecord(entry.offset(), entry.kind(), seen(entry.row()))));
        }

        @Override
        public Version lookup(Object[] row) {
            synchronized (stored) {
                Row found = stored.rows.get(Key.of(schema, row));
                return found == null ? null : seen(found);
            }
        }

        @Override
        public BitSet contains(List<Key> keys) {
            BitSet found = new BitSet();
            synchronized (stored) {
                for (int index = 0; index < keys.size(); index++) {
                    found.set(index, stored.rows.containsKey(keys.get(index)));
                }
            }
            return found;
        }

        private Version seen(Row row) {
            Version version = row.version();
            if (row.schema().equals(schema)) {
                return version;
            }
            Object[] values = Projection.between(row.schema(), schema).apply(version.values());
            for (int index = 0; index < values.length; index++) {
                values[index] = version.tombstone() && !schema.key().contains(index) ? null : values[index];
            }
            return new Version(values, version.position(), version.timeMicros(), version.epoch(), version.tombstone());
        }

        private long put(Object[] row, Version version) {
            Key key = Key.of(schema, row);
            Row next = version == null ? null : new Row(schema, version);
            synchronized (stored) {
                List<Entry> log = stored.log;
                Row old = next == null ? stored.rows.remove(key) : stored.rows.put(key, next);
                if (old != null) {
                    log.add(new Entry(
                            log.size(), next == null ? LogRecord.Kind.DELETE : LogRecord.Kind.UPDATE_BEFORE, old));
                }
                if (next != null) {
                    log.add(new Entry(
                            log.size(), old == null ? LogRecord.Kind.INSERT : LogRecord.Kind.UPDATE_AFTER, next));
                }
                return log.size();
            }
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
