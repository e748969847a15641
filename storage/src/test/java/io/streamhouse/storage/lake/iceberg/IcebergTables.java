package io.streamhouse.storage.lake.iceberg;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.storage.lake.Warehouse;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.ByteBuffers;

/** Our Iceberg tables as the Iceberg library itself reads them. */
public final class IcebergTables {
    /** Several row groups and files, with and without key files, from a few hundred rows. */
    static final IcebergLimits TINY = new IcebergLimits(6_000, 64, 30, 500, 2_000);

    private IcebergTables() {}

    public static Table load(Warehouse warehouse, LakeTarget target) {
        return new BaseTable(new PointerOperations(warehouse, target), target.folder());
    }

    /** In the classes that {@link DataType} names. */
    public static List<Object[]> read(Warehouse warehouse, LakeTarget target, LakeSnapshot snapshot)
            throws IOException {
        List<Object[]> rows = new ArrayList<>();
        try (CloseableIterable<Record> records = IcebergGenerics.read(load(warehouse, target))
                .useSnapshot(snapshot.id())
                .build()) {
            for (Record record : records) {
                rows.add(snapshot.schema().columns().stream()
                        .map(column -> convert(record.getField(column.name())))
                        .toArray());
            }
        }
        return rows;
    }

    private static Object convert(Object value) {
        if (value instanceof List<?> list) {
            return list.stream().map(IcebergTables::convert).toList();
        } else if (value instanceof ByteBuffer bytes) {
            return ByteBuffers.toByteArray(bytes);
        } else if (value instanceof LocalDate date) {
            return (int) date.toEpochDay();
        } else if (value instanceof LocalTime time) {
            return time.toNanoOfDay() / 1_000;
        } else if (value instanceof LocalDateTime time) {
            return convert(time.atOffset(ZoneOffset.UTC));
        } else if (value instanceof OffsetDateTime time) {
            return time.toEpochSecond() * 1_000_000 + time.getNano() / 1_000;
        }
        return value;
    }
}
