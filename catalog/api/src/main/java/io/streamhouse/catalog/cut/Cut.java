package io.streamhouse.catalog.cut;

import static java.util.Objects.requireNonNull;

import java.util.Map;

/**
 * One consistent point of a source: the state after one of its commits.
 *
 * @param sequence counts the source's cuts from 1; 0 is the state before any
 * @param position the commit's place in the source's log
 * @param timeMicros the commit's time, made strictly increasing
 * @param tables every live table, by id
 */
public record Cut(long sequence, long position, long timeMicros, Map<Long, TablePoint> tables) {
    public static final Cut NONE = new Cut(0, 0, 0, Map.of());

    public Cut {
        tables = Map.copyOf(tables);
    }

    public TableCut of(long tableId) {
        TablePoint point = requireNonNull(tables.get(tableId), "the table is not in this cut");
        return new TableCut(sequence, position, timeMicros, point.generation(), point.offset(), point.revision());
    }
}
