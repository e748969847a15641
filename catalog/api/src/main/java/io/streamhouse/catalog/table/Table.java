package io.streamhouse.catalog.table;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table as the catalog knows it.
 *
 * @param generation the newest one, or null if the table has never been copied
 * @param error for a refused table, why and what to do
 * @param notices mappings applied to the source's values
 */
public record Table(
        long id,
        long sourceId,
        TableName name,
        State state,
        Slas slas,
        LakeTarget lake,
        @Nullable Generation generation,
        @Nullable String error,
        List<Notice> notices) {
    /** Only a live table is part of its source's cut. */
    public enum State {
        COPYING,
        LIVE,
        REFUSED
    }

    public Table {
        notices = List.copyOf(notices);
    }
}
