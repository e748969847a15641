package io.streamhouse.sql.write;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.sql.Result;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The answer to a statement that writes rows: how many it affected, which is also its one row. */
public final class Written implements Result {
    private static final List<Field> COLUMNS = List.of(new Field("affected_rows", DataType.Primitive.BIGINT.sql()));

    private final long rows;
    private boolean taken;

    public Written(long rows) {
        this.rows = rows;
    }

    public long rows() {
        return rows;
    }

    @Override
    public List<Field> columns() {
        return COLUMNS;
    }

    @Override
    public @Nullable Object @Nullable [] next() {
        if (taken) {
            return null;
        }
        taken = true;
        return new Object[] {rows};
    }

    @Override
    public void close() {}
}
