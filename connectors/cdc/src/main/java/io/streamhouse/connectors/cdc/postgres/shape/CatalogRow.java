package io.streamhouse.connectors.cdc.postgres.shape;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Notice;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.cdc.postgres.connection.Link;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the source's catalog says of one table, and the rules for whether it can be replicated.
 *
 * @param identity {@code relreplident}: d, f, i or n
 * @param key column numbers of the index that identifies rows, or null without one
 */
record CatalogRow(
        long oid,
        String schema,
        String name,
        boolean partitioned,
        boolean logged,
        String identity,
        long fileNode,
        int lastNumber,
        boolean owned,
        boolean readable,
        boolean rowSecurity,
        boolean inherited,
        long membership,
        String owner,
        String user,
        @Nullable List<Integer> key,
        boolean deferrableKey,
        List<Field> fields,
        List<Leaf> leaves) {
    record Field(int number, String name, long type, int modifier, boolean generated, long version) {}

    record Leaf(
            long oid, String schema, String name, long fileNode, String attachments, boolean logged, String identity) {}

    /** Takes the publication's name, and a table's oid or 0 for all. Locks no table, so DDL never makes it wait. */
    static final String QUERY = """
            SELECT json_build_object(
              'oid', c.oid::bigint, 'schema', n.nspname, 'name', c.relname, 'partitioned', c.relkind = 'p',
              'logged', c.relpersistence = 'p', 'identity', c.relreplident, 'fileNode', c.relfilenode::bigint,
              'owned', pg_has_role(c.relowner, 'USAGE'), 'owner', pg_get_userbyid(c.relowner), 'user', current_user,
                'lastNumber', c.relnatts,
              'readable', has_table_privilege(c.oid, 'SELECT') AND has_schema_privilege(n.oid, 'USAGE'),
              'rowSecurity', row_security_active(c.oid),
              'inherited', c.relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid),
              'membership', (SELECT r.oid::bigint FROM pg_publication_rel r JOIN pg_publication p ON p.oid = r.prpubid
                             WHERE p.pubname = ? AND r.prrelid = c.oid),
              'key', (i.indkey::int2[])[0 : i.indnkeyatts - 1], 'deferrableKey', NOT i.indimmediate,
              'fields', ARRAY(
                SELECT json_build_object('number', attnum, 'name', attname, 'type', atttypid::bigint, 'modifier', atttypmod,
                                         'generated', attgenerated <> '', 'version', a.xmin::text::bigint)
                FROM pg_attribute a WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum),
              'leaves', ARRAY(
                WITH RECURSIVE below(oid, attachments) AS (
                  SELECT c.oid, '' WHERE c.relkind = 'p'
                  UNION ALL SELECT h.inhrelid, attachments || ' ' || h.xmin::text FROM below JOIN pg_inherits h ON h.inhparent = below.oid)
                SELECT json_build_object('oid', l.oid::bigint, 'schema', ln.nspname, 'name', l.relname, 'fileNode', l.relfilenode::bigint,
                                         'attachments', attachments, 'logged', l.relkind = 'r' AND l.relpersistence = 'p', 'identity', l.relreplident)
                FROM below JOIN pg_class l USING (oid) JOIN pg_namespace ln ON ln.oid = l.relnamespace WHERE l.relkind <> 'p'))
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            LEFT JOIN pg_index i ON i.indrelid = c.oid AND i.indisvalid
              AND CASE c.relreplident WHEN 'i' THEN i.indisreplident ELSE i.indisprimary END
            WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition AND c.relpersistence <> 't' AND c.oid >= 16384
              AND n.nspname <> 'information_schema' AND CAST(? AS bigint) IN (0, c.oid::bigint)
            ORDER BY n.nspname, c.relname""";

    TableShape toShape(SourceTypes types) {
        List<Integer> keyNumbers = key == null || keyFault() != null ? List.of() : key;
        List<TableShape.Attribute> columns = new ArrayList<>();
        List<Notice> notices = new ArrayList<>();
        Map<String, String> spellings = new HashMap<>();
        for (Field field : fields) {
            if (field.generated()) {
                notices.add(new Notice(
                        field.name(), "This generated column is left out, since Postgres does not log its values."));
                continue;
            }
            SourceTypes.Mapped mapped = types.map(field.type(), field.modifier());
            if (mapped.type() instanceof DataType.ListOf && keyNumbers.contains(field.number())) {
                mapped = new SourceTypes.Mapped(
                        DataType.Primitive.VARCHAR, "An array in the key arrives as Postgres's text for it.");
            }
            if (mapped.notice() != null) {
                notices.add(new Notice(field.name(), mapped.notice()));
            }
            columns.add(new TableShape.Attribute(
                    field.number(), field.name(), field.type(), field.modifier(), mapped.type(), field.version()));
            spellings.putAll(types.spellings(field.type()));
        }
        if (keyNumbers.isEmpty() && partitioned) {
            notices.add(
                    new Notice(
                            null,
                            "Give each new partition REPLICA IDENTITY FULL as it is made. Without it, updates of that partition fail until Streamhouse has noticed and refused the table."));
        }
        if (inherited) {
            notices.add(new Notice(
                    null,
                    "This table has its own rows only; tables that inherit from it arrive under their own names."));
        }
        Map<Long, TableShape.Partition> partitions = leaves.stream()
                .collect(Collectors.toMap(
                        Leaf::oid,
                        leaf -> new TableShape.Partition(
                                new TableName(leaf.schema(), leaf.name()), leaf.fileNode(), leaf.attachments())));
        return new TableShape(
                oid,
                new TableName(schema, name),
                partitioned,
                fileNode,
                columns,
                lastNumber,
                keyNumbers,
                partitions,
                spellings,
                membership,
                notices,
                refusal());
    }

    private @Nullable String refusal() {
        String table = Link.quote(new TableName(schema, name));
        if (!logged) {
            return "it is unlogged, so its changes are in no log. Run ALTER TABLE " + table + " SET LOGGED";
        }
        String identityFault = identityFault(table);
        if (identityFault != null) {
            return identityFault;
        }
        if (fields.stream().allMatch(Field::generated)) {
            return "it has no column whose values Postgres logs. Add one";
        }

        Set<String> names = new HashSet<>();
        for (Field field : fields) {
            if (!names.add(field.name().toLowerCase(Locale.ROOT))) {
                return "two of its columns are called " + field.name()
                        + " but for letter case, which query engines cannot tell apart. Rename one";
            }
        }
        if (!readable) {
            return "user " + user + " may not read it. Run GRANT USAGE ON SCHEMA " + Link.quote(schema) + " TO "
                    + Link.quote(user) + "; GRANT SELECT ON " + table + " TO " + Link.quote(user);
        }
        if (!owned && membership == 0) {
            return "only its owner may publish it. Run GRANT " + Link.quote(owner) + " TO " + Link.quote(user)
                    + ", or connect as " + owner;
        }
        return rowSecurity
                ? "row-level security would hide rows from the copy. Run ALTER ROLE " + Link.quote(user) + " BYPASSRLS"
                : null;
    }

    /** Publishing a table whose rows have no identity would make the application's own UPDATE and DELETE fail. */
    private @Nullable String identityFault(String table) {
        if (identity.equals("n") || (identity.equals("i") && (key == null || partitioned))) {
            return "its replica identity does not name its primary key. Run ALTER TABLE " + table
                    + " REPLICA IDENTITY DEFAULT";
        }
        String keyFault = keyFault();
        if (keyFault != null && !identity.equals("f")) {
            return keyFault + ", or run ALTER TABLE " + table + " REPLICA IDENTITY FULL";
        }
        for (Leaf leaf : leaves) {
            String partition = Link.quote(new TableName(leaf.schema(), leaf.name()));
            if (!leaf.logged()) {
                return "its partition " + partition
                        + " is unlogged or foreign, so its changes are in no log. Make it an ordinary table, or detach it";
            }
            if (keyFault != null && !leaf.identity().equals("f")) {
                return "a partition does not log whole rows. Run ALTER TABLE " + partition + " REPLICA IDENTITY FULL";
            }
            if (!leaf.identity().equals("d") && !leaf.identity().equals("f")) {
                return "a partition's replica identity does not name the primary key. Run ALTER TABLE " + partition
                        + " REPLICA IDENTITY DEFAULT";
            }
        }
        return null;
    }

    /** Why rows cannot be told apart by a key, so that only whole old rows will do. */
    private @Nullable String keyFault() {
        if (key == null) {
            return "it has no primary key. Add one, name a unique index with REPLICA IDENTITY USING INDEX";
        }
        if (deferrableKey) {
            return "its primary key is deferrable, so two rows may share a key for a while. Make it NOT DEFERRABLE";
        }
        for (Field field : fields) {
            if (field.generated() && key.contains(field.number())) {
                return "its key has the generated column " + field.name()
                        + ", whose values Postgres does not log. Name another unique index with REPLICA IDENTITY USING INDEX";
            }
        }
        return null;
    }
}
