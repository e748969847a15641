package io.streamhouse.connectors.cdc.postgres;

import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.cdc.postgres.connection.Link;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.Collectors;

/** Our publication, which names each of its tables, and only those whose rows have an identity. */
final class Publication {
    private final Link link;
    private final String name;

    Publication(Link link, String name) {
        this.link = link;
        this.name = name;
    }

    /** Whether it is there, as it was created. */
    boolean intact() throws SQLException {
        return link.finds(
                "SELECT FROM pg_publication WHERE pubname = ? AND pubinsert AND pubupdate AND pubdelete AND pubtruncate AND pubviaroot",
                name);
    }

    void create() throws SQLException {
        link.execute("CREATE PUBLICATION " + name + " WITH (publish_via_partition_root = true)");
    }

    void drop() throws SQLException {
        link.execute("DROP PUBLICATION IF EXISTS " + name);
    }

    void add(TableName table) throws SQLException {
        link.execute("ALTER PUBLICATION " + name + " ADD TABLE ONLY " + Link.quote(table));
    }

    void remove(TableName table) throws SQLException {
        link.execute("ALTER PUBLICATION " + name + " DROP TABLE ONLY " + Link.quote(table));
    }

    /** By oid. */
    Map<Long, TableName> members() throws SQLException {
        return link
                .query("""
                SELECT c.oid, n.nspname, c.relname FROM pg_publication p JOIN pg_publication_rel r ON r.prpubid = p.oid
                JOIN pg_class c ON c.oid = r.prrelid JOIN pg_namespace n ON n.oid = c.relnamespace WHERE p.pubname = ?""", row -> Map.entry(row.getLong(1), new TableName(row.getString(2), row.getString(3))), name)
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}
