package io.streamhouse.server.tables;

import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.table.Table;
import java.util.List;

/** A time in which a native schema had no writer, so that nobody could write to it. No commit or cut falls inside one. */
public record Outage(long fromMicros, long toMicros) {
    /** A shorter one is not recorded. */
    public static final long SHORTEST_MICROS = 1_000_000;

    /** The latest of the table's schema, oldest first. A source's tables have none, since its log waits. */
    public static List<Outage> of(Image image, Table table) {
        return image.sourceOf(table).isNative()
                ? WriterLedger.read(image.cut(table.sourceId()).bookmark()).outages()
                : List.of();
    }
}
