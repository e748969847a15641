package io.streamhouse.connectors.flink.stream;

import java.util.List;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** What one batch of the feed becomes. It is emitted in one go, so no checkpoint falls inside it. */
record Emission(List<Element> elements, Progress progress) {
    /** A row with its timestamp, or without a row a watermark. */
    record Element(@Nullable RowData row, long millis) {}
}
