package io.streamhouse.connectors.cdc.mysql;

import io.streamhouse.catalog.ingest.SourceSpec;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.cdc.mysql.shape.MySqlShape;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The tables of a database that a source takes, and what its users should know. */
record Selection(List<MySqlShape> tables, List<String> notices) {
    /** What pt-online-schema-change and gh-ost call the tables that they work in. */
    private static final Pattern SHADOW =
            Pattern.compile("_+(.+?)(?:_\\d{14})?_(?:new|old|gho|ghc|del)", Pattern.DOTALL);

    static Selection of(SourceSpec source, List<MySqlShape> all) {
        Set<String> asked = source.tables().stream().map(TableName::table).collect(Collectors.toSet());
        Set<String> present = all.stream().map(shape -> shape.name().table()).collect(Collectors.toSet());
        List<MySqlShape> tables = new ArrayList<>();
        List<String> notices = new ArrayList<>(
                List.of(
                        "MySQL's commit times say when a transaction was written to this server's binary log. That is a little before it is visible, and on a replica it is when the replica applied it."));
        for (MySqlShape shape : all) {
            Matcher shadow = SHADOW.matcher(shape.name().table());
            if (asked.isEmpty() && shadow.matches() && present.contains(shadow.group(1))) {
                notices.add(shape.name()
                        + " is not replicated, since its name is that of an online schema change's work on "
                        + shadow.group(1) + ".");
            } else if (asked.isEmpty() || asked.contains(shape.name().table())) {
                tables.add(shape);
            }
        }
        List<String> cascading = tables.stream()
                .filter(shape -> !shape.cascades().isEmpty())
                .map(shape -> shape.name().table())
                .toList();
        if (!cascading.isEmpty()) {
            notices.add("MySQL does not log the rows that a foreign key's cascade changes, which concerns "
                    + String.join(", ", cascading) + ". "
                    + (MySqlSource.copiesAfterCascades(source)
                            ? "Such a table is copied again whenever its parent loses a row or changes a key. If that is often, let the application change the rows itself, or SET (cascades = 'ignore') on the source."
                            : "With cascades = 'ignore' such rows stay as they were until RESYNC TABLE."));
        }
        return new Selection(tables, notices);
    }
}
