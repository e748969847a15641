package io.streamhouse.connectors.cdc.postgres;

import io.streamhouse.connectors.cdc.postgres.connection.Link;
import io.streamhouse.connectors.cdc.postgres.shape.ShapeChange;
import io.streamhouse.connectors.cdc.postgres.shape.Shapes;
import io.streamhouse.connectors.cdc.postgres.shape.TableShape;
import io.streamhouse.storage.cut.DivergedException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A table in the source's catalog at one moment, which the log may be far behind.
 *
 * @param position the log has reached this shape once it is past here
 * @param initials by column number, Postgres's text for what the rows that are older than a new column show in it
 */
record Sighting(TableShape shape, long position, Map<Integer, String> initials) {
    /** {@code attmissingval} is the default as it was when the column came. A partitioned table has it in its leaves. */
    private static final String INITIAL = """
            SELECT DISTINCT CASE WHEN atthasmissing THEN array_to_string(attmissingval, '') END FROM pg_attribute
            WHERE attrelid = ANY (CAST(? AS bigint[])::oid[]) AND attname = ?""";

    /** @throws DivergedException if the table is gone, or its partitions disagree about a new column */
    static Sighting take(Link link, String publication, TableShape known) throws SQLException {
        return link.transaction("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", () -> {
            long position = CopySnapshot.take(link).position();
            TableShape shape = Shapes.one(link, publication, known.oid())
                    .filter(found -> found.refusal() == null)
                    .orElseThrow(() -> new DivergedException("its columns or key changed"));
            long[] stores = known.partitioned()
                    ? known.partitions().keySet().stream()
                            .mapToLong(Long::longValue)
                            .toArray()
                    : new long[] {known.oid()};
            Map<Integer, String> initials = new HashMap<>();
            for (TableShape.Attribute column : new ShapeChange(known, shape).added()) {
                List<Optional<String>> found =
                        link.query(INITIAL, row -> Optional.ofNullable(row.getString(1)), stores, column.name());
                if (found.size() > 1 || (found.isEmpty() && !shape.partitions().isEmpty())) {
                    throw new DivergedException("its partitions may differ in the new column " + column.name());
                }
                found.forEach(initial -> initial.ifPresent(text -> initials.put(column.number(), text)));
            }
            return new Sighting(shape, position, initials);
        });
    }
}
