package io.streamhouse.sql.syntax;

import io.streamhouse.catalog.read.TableReference;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@code CREATE REFLEX}, after its name.
 *
 * @param condition null for {@code ABSENT}
 * @param lasting how long the condition or the absence must last: zero for {@code BECOMES TRUE}, and null if each row counts alone
 * @param target null if there is a webhook
 * @param suppression zero for none
 */
public record ReflexClauses(
        TableReference table,
        List<String> partition,
        Statement.@Nullable Query condition,
        @Nullable Duration lasting,
        @Nullable TableReference target,
        @Nullable String webhook,
        Duration suppression) {
    /** A webhook's URL is often its only secret. */
    @Override
    public String toString() {
        return "ReflexClauses[table=" + table + "]";
    }
}
