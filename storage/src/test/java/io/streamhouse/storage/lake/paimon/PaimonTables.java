package io.streamhouse.storage.lake.paimon;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.lake.Warehouse;
import java.io.IOException;
import java.math.BigInteger;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.paimon.KeyValueFileStore;
import org.apache.paimon.data.DataGetters;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.mergetree.SortedRun;
import org.apache.paimon.schema.SchemaValidation;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.utils.InternalRowUtils;

/** Reads our tables as another engine would: with Paimon's own table API and, on local disk, its own file access. */
final class PaimonTables {
    static final PaimonLimits TINY = new PaimonLimits(8_192, 512, 20, 2_048);

    private PaimonTables() {}

    static FileStoreTable latest(Warehouse warehouse, LakeTarget target) {
        FileIO io = warehouse.root().startsWith("/") ? LocalFileIO.create() : new StoreFileIo(warehouse.files());
        return FileStoreTableFactory.create(io, new Path(warehouse.folder(target)));
    }

    static List<Object[]> read(Warehouse warehouse, LakeTarget target, LakeSnapshot snapshot) throws IOException {
        FileStoreTable latest = latest(warehouse, target);
        FileStoreTable table = latest.copy(
                latest.snapshotManager().snapshotExists(snapshot.id())
                        ? Map.of("scan.snapshot-id", Long.toString(snapshot.id()))
                        : Map.of("scan.tag-name", "kept-" + snapshot.id()));
        SchemaValidation.validateTableSchema(table.schema());
        assertLevelsAreSortedRuns(table, latest, snapshot.id());
        return read(table.newReadBuilder(), snapshot.schema());
    }

    static List<Object[]> read(ReadBuilder builder, TableSchema schema) throws IOException {
        List<Object[]> rows = new ArrayList<>();
        builder.newRead()
                .executeFilter()
                .createReader(builder.newScan().plan())
                .forEachRemaining(row ->
                        rows.add(IntStream.range(0, schema.columns().size())
                                .mapToObj(i -> value(
                                        row,
                                        i,
                                        builder.readType().getTypeAt(i),
                                        schema.columns().get(i).type()))
                                .toArray()));
        return rows;
    }

    /** What Paimon's writers and lookups rely on, by Paimon's own order of keys. */
    private static void assertLevelsAreSortedRuns(FileStoreTable table, FileStoreTable latest, long id) {
        List<ManifestEntry> entries = table.store()
                .newScan()
                .withSnapshot(
                        latest.snapshotManager().snapshotExists(id)
                                ? latest.snapshot(id)
                                : latest.tagManager().getOrThrow("kept-" + id).trimToSnapshot())
                .plan()
                .files();
        Map<List<Object>, List<DataFileMeta>> levels = new HashMap<>();
        for (ManifestEntry entry : entries) {
            assertThat(entry.level()).isPositive();
            levels.computeIfAbsent(List.of(entry.partition(), entry.level()), level -> new ArrayList<>())
                    .add(entry.file());
        }
        if (table.schema().logicalTrimmedPrimaryKeysType().getFieldTypes().stream()
                .noneMatch(PaimonTables::isFloating)) {
            // Throws if two files overlap.
            levels.values()
                    .forEach(files ->
                            SortedRun.fromUnsorted(files, ((KeyValueFileStore) table.store()).newKeyComparator()));
        }
    }

    /** Paimon's comparator finds NaN equal to every number. */
    private static boolean isFloating(org.apache.paimon.types.DataType type) {
        return type.is(org.apache.paimon.types.DataTypeFamily.APPROXIMATE_NUMERIC);
    }

    private static Object value(DataGetters row, int index, org.apache.paimon.types.DataType stored, DataType type) {
        Object value = InternalRowUtils.get(row, index, stored);
        if (value instanceof InternalArray array) {
            org.apache.paimon.types.DataType element = ((org.apache.paimon.types.ArrayType) stored).getElementType();
            return IntStream.range(0, array.size())
                    .mapToObj(i -> value(array, i, element, ((DataType.ListOf) type).element()))
                    .toList();
        }
        if (value instanceof Timestamp time) {
            return BigInteger.valueOf(time.getMillisecond())
                    .multiply(BigInteger.valueOf(1000))
                    .add(BigInteger.valueOf(time.getNanoOfMillisecond() / 1000))
                    .longValueExact();
        }
        if (value instanceof org.apache.paimon.data.Decimal decimal) {
            return decimal.toBigDecimal();
        }
        if (value instanceof Short number) {
            return number.intValue();
        }
        return value instanceof org.apache.paimon.data.BinaryString text ? parse(text.toString(), type) : value;
    }

    private static Object parse(String text, DataType type) {
        if (type == DataType.Primitive.TIME) {
            return text.equals("24:00:00")
                    ? 86_400_000_000L
                    : LocalTime.parse(text).toNanoOfDay() / 1000;
        }
        return type == DataType.Primitive.UUID ? UUID.fromString(text) : text;
    }
}
