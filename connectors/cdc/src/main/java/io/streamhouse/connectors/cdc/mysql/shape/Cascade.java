package io.streamhouse.connectors.cdc.mysql.shape;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.cdc.mysql.log.LogMessage;
import io.streamhouse.connectors.cdc.mysql.log.RowImages;
import io.streamhouse.connectors.cdc.mysql.log.TableMap;
import io.streamhouse.storage.cut.DivergedException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Changes to a parent table that InnoDB passes on through foreign keys, directly or not, and does not log.
 *
 * @param onDelete whether deleting a row does
 * @param onUpdate the indexes of the parent's columns whose change does; {@link #ANY_COLUMN} where they are not known
 */
public record Cascade(TableName parent, boolean onDelete, List<Integer> onUpdate) {
    public static final int ANY_COLUMN = -1;

    /** Whether the parent's rows may have set it off. */
    public boolean followsFrom(TableMap table, LogMessage.Rows rows) {
        if (rows.inserts() || !rows.checkedForeignKeys()) {
            return false;
        }
        if (rows.deletes() || onUpdate.isEmpty()) {
            return rows.deletes() && onDelete;
        }
        AtomicBoolean changed = new AtomicBoolean();
        try {
            RowImages.split(table, rows, (before, after) -> {
                for (int column : onUpdate) {
                    if (column == ANY_COLUMN
                            || column >= table.fields().size()
                            || !Arrays.equals(requireNonNull(before)[column], requireNonNull(after)[column])) {
                        changed.set(true);
                    }
                }
            });
            return changed.get();
        } catch (DivergedException e) {
            return true;
        }
    }
}
