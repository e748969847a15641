package io.streamhouse.connectors.flink.catalog;

import static java.util.stream.Collectors.toSet;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.CatalogException;
import org.jspecify.annotations.Nullable;

/**
 * Flink's planner validates {@code t FOR SYSTEM_TIME AS OF TIMESTAMP '...' AS x} against the table of that time. Because of the
 * alias it then converts it as if there were no time, and reads the present. So the times that a statement was validated with are
 * kept for its conversion. Flink does not tell a catalog which step it is at; only the stack does.
 */
final class ForgottenTimes {
    private static final String CONVERTER = "org.apache.calcite.sql2rel.SqlToRelConverter";
    private static final String VALIDATOR = "org.apache.calcite.sql.validate.SqlValidatorImpl";
    private static final String CONVERTING_AS_OF = CONVERTER + "#convertTemporalTable";

    private final Map<ObjectPath, Set<Long>> validated = new HashMap<>();
    private boolean converting;

    /** The time to show the table at, when Flink asks for it at the given one or at none. */
    synchronized @Nullable Long meant(ObjectPath path, @Nullable Long askedMillis) {
        if (askedMillis == null && validated.isEmpty()) {
            return null;
        }
        Set<String> steps = StackWalker.getInstance()
                .walk(frames -> frames.flatMap(frame ->
                                Stream.of(frame.getClassName(), frame.getClassName() + "#" + frame.getMethodName()))
                        .collect(toSet()));
        if (steps.contains(CONVERTER)) {
            converting = true;
        } else if (converting && steps.contains(VALIDATOR)) {
            // The next statement has begun.
            converting = false;
            validated.clear();
        }
        if (askedMillis != null) {
            validated.computeIfAbsent(path, unused -> new HashSet<>()).add(askedMillis);
            return askedMillis;
        }
        Set<Long> times = validated.get(path);
        if (times == null || !steps.contains(CONVERTING_AS_OF)) {
            return null;
        }
        if (times.size() > 1) {
            throw new CatalogException(
                    "Flink loses the time of a table that has an alias, and " + path
                            + " is named at several times. Put each in a subquery, and the alias on that, or use the hint 'scan.as-of'.");
        }
        return times.iterator().next();
    }
}
