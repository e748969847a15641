package io.streamhouse.connectors.cdc.postgres.shape;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Notice;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.cdc.capture.Shape;
import io.streamhouse.connectors.cdc.postgres.connection.Link;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A table as the source's catalog describes it. Some DDL changes rows and logs nothing, and shows only in here.
 *
 * @param columns those that the log carries, in order
 * @param lastNumber the highest number that a column has had, even a dropped or generated one
 * @param key column numbers; none if rows are known by all their values
 * @param partitions the leaves, by oid; empty for a plain table
 * @param spellings enum labels and composite fields that the columns' text depends on
 * @param membership the oid of the table's entry in our publication, or 0
 * @param refusal why the table cannot be kept right, and what to do
 */
public record TableShape(
        long oid,
        TableName name,
        boolean partitioned,
        long fileNode,
        List<Attribute> columns,
        int lastNumber,
        List<Integer> key,
        Map<Long, Partition> partitions,
        Map<String, String> spellings,
        long membership,
        List<Notice> notices,
        @Nullable String refusal)
        implements Shape {
    /**
     * A column.
     *
     * @param type what it is here
     * @param version the transaction that last altered it
     */
    public record Attribute(int number, String name, long typeOid, int modifier, DataType type, long version) {
        Attribute named(String next) {
            return new Attribute(number, next, typeOid, modifier, type, version);
        }

        Attribute unversioned() {
            return new Attribute(number, name, typeOid, modifier, type, 0);
        }
    }

    /**
     * A leaf partition.
     *
     * @param attachments the transactions that attached it and those above it
     */
    public record Partition(TableName name, long fileNode, String attachments) {}

    /** Whether both are the same table, with the same name, columns and key. */
    public boolean sameStructure(TableShape other) {
        return oid == other.oid && name.equals(other.name) && key.equals(other.key) && sameColumns(other);
    }

    public boolean sameColumns(TableShape other) {
        return columns.stream()
                .map(Attribute::unversioned)
                .toList()
                .equals(other.columns.stream().map(Attribute::unversioned).toList());
    }

    public @Nullable Attribute column(int number) {
        return columns.stream()
                .filter(column -> column.number() == number)
                .findAny()
                .orElse(null);
    }

    /** With the notices of those columns that it has under the same names. */
    TableShape withColumns(List<Attribute> next, int nextLastNumber) {
        Set<String> absent = columns.stream().map(Attribute::name).collect(Collectors.toCollection(HashSet::new));
        next.forEach(column -> absent.remove(column.name()));
        return new TableShape(
                oid,
                name,
                partitioned,
                fileNode,
                next,
                nextLastNumber,
                key,
                partitions,
                spellings,
                membership,
                notices.stream()
                        .filter(notice -> !absent.contains(notice.column()))
                        .toList(),
                refusal);
    }

    /** Why rows copied or logged under this shape may not be the table's rows under the later one, if so. */
    public Optional<String> outdatedBy(TableShape later) {
        return sameStructure(later) ? rowsChangedBy(later) : Optional.of("its columns or key changed");
    }

    /** The same, apart from what became of its columns. */
    Optional<String> rowsChangedBy(TableShape later) {
        if (membership != later.membership) {
            return Optional.of("it was taken out of the publication");
        }
        // A new file alone is a TRUNCATE, which is logged, or a VACUUM FULL, which changes no row.
        if (fileNode != later.fileNode && !columns.equals(later.columns)) {
            return Optional.of("a change of its columns rewrote its rows");
        }
        if (spellings.entrySet().stream()
                .anyMatch(each ->
                        !each.getValue().equals(later.spellings.getOrDefault(each.getKey(), each.getValue())))) {
            return Optional.of("an enum or composite type that it uses was altered");
        }
        for (Map.Entry<Long, Partition> each : partitions.entrySet()) {
            Partition now = later.partitions.get(each.getKey());
            if (now == null
                    || now.fileNode() != each.getValue().fileNode()
                    || !now.attachments().equals(each.getValue().attachments())) {
                return Optional.of("partition " + each.getValue().name() + " was detached, truncated or rewritten");
            }
        }
        return Optional.empty();
    }

    /** The partitions that the later shape adds. Rows that one had before it was attached are in no log. */
    public List<Partition> partitionsAddedBy(TableShape later) {
        return later.partitions.entrySet().stream()
                .filter(each -> !partitions.containsKey(each.getKey()))
                .map(Map.Entry::getValue)
                .toList();
    }

    /** How to select the table's own rows, and none of a table that inherits from it. */
    public String ownRows() {
        return (partitioned ? "" : "ONLY ") + Link.quote(name);
    }
}
