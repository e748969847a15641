package io.streamhouse.server.postgres;

import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.server.postgres.Inventory.Relation;
import io.streamhouse.sql.SqlText;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** The tables of {@code pg_catalog} and {@code information_schema}, as system tables with a dot in their names. */
final class PgCatalog {
    /** Ours, for {@link Functions}. Its columns have names that no argument could mean. */
    static final String OBJECTS = "sys.\"pg_catalog.$objects\"";

    private static final long OWNER = 10;
    private static final long HEAP = 2;
    private static final long BTREE = 403;
    static final long PG_CLASS = 1259;

    /** The words that need quotes as names, beyond those of the standard. */
    private static final List<String> KEYWORDS = List.of(
            "analyse",
            "analyze",
            "anti",
            "asof",
            "do",
            "glob",
            "ilike",
            "isnull",
            "lambda",
            "limit",
            "notnull",
            "offset",
            "pivot",
            "positional",
            "qualify",
            "returning",
            "semi",
            "show",
            "summarize",
            "unpivot",
            "variadic",
            "verbose");

    /** One table's columns, as {@link CatalogTable} takes them, and what fills it. */
    record Definition(String columns, BiConsumer<Inventory, CatalogTable> filler) {}

    /** For what Streamhouse has none of. */
    private static final String EMPTY = """
pg_attrdef: oid BIGINT, adrelid BIGINT, adnum SMALLINT, adbin
pg_description: objoid BIGINT, classoid BIGINT, objsubid INTEGER, description
pg_shdescription: objoid BIGINT, classoid BIGINT, description
pg_collation: oid BIGINT, collname, collnamespace BIGINT
pg_inherits: inhrelid BIGINT, inhparent BIGINT, inhseqno INTEGER, inhdetachpending BOOLEAN
pg_policy: oid BIGINT, polname, polrelid BIGINT, polcmd, polpermissive BOOLEAN, polroles BIGINT[], polqual, polwithcheck
pg_statistic_ext: oid BIGINT, stxrelid BIGINT, stxname, stxnamespace BIGINT, stxkind VARCHAR[], stxstattarget INTEGER
pg_publication: oid BIGINT, pubname, puballtables BOOLEAN
pg_publication_rel: oid BIGINT, prpubid BIGINT, prrelid BIGINT
pg_enum: oid BIGINT, enumtypid BIGINT, enumsortorder REAL, enumlabel
pg_tablespace: oid BIGINT, spcname
pg_extension: oid BIGINT, extname, extnamespace BIGINT, extversion
pg_depend: classid BIGINT, objid BIGINT, objsubid INTEGER, refclassid BIGINT, refobjid BIGINT, refobjsubid INTEGER, deptype
pg_proc: oid BIGINT, proname, pronamespace BIGINT, proowner BIGINT, prokind, prorettype BIGINT, proargtypes BIGINT[], proargnames VARCHAR[], proargmodes VARCHAR[], proallargtypes BIGINT[]
pg_views: schemaname, viewname, viewowner, definition
pg_matviews: schemaname, matviewname, matviewowner, definition
""";

    private static final Map<String, Definition> TABLES = tables();

    private PgCatalog() {}

    static void register(Catalog catalog) {
        TABLES.forEach((name, definition) -> catalog.systemTables().registerScoped(name, rights -> {
            CatalogTable table = new CatalogTable(definition.columns());
            definition.filler().accept(Inventory.of(catalog.reads(), rights.principal()), table);
            return table.build();
        }));
    }

    static boolean has(String fullName) {
        return TABLES.containsKey(fullName);
    }

    private static Map<String, Definition> ofRelations() {
        Map<String, Definition> own = new HashMap<>();
        EMPTY.lines()
                .map(line -> line.split(": ", 2))
                .forEach(parts -> own.put(parts[0], new Definition(parts[1], (inventory, table) -> {})));
        own.put(
                "$objects",
                new Definition(
                        "$oid BIGINT, $kind, $name, $key, $short, $schema, $definition, $columns VARCHAR[]",
                        PgCatalog::objects));
        own.put(
                "pg_namespace",
                new Definition("oid BIGINT, nspname, nspowner BIGINT=10, nspacl VARCHAR[]", (inventory, table) -> {
                    table.add(Inventory.CATALOG_OID, "pg_catalog");
                    inventory.schemas().forEach(name -> table.add(Inventory.schemaOid(name), name));
                }));
        own.put("pg_class", new Definition("""
oid BIGINT, relname, relnamespace BIGINT, relkind, relam BIGINT, relnatts SMALLINT, relhasindex BOOLEAN, relowner BIGINT=10,
reltype BIGINT=0, reloftype BIGINT=0, reltablespace BIGINT=0, reltoastrelid BIGINT=0, relpages INTEGER=0, reltuples BIGINT=-1,
relpersistence=p, relchecks SMALLINT=0, relhasrules BOOLEAN=false, relhastriggers BOOLEAN=false, relhassubclass BOOLEAN=false,
relrowsecurity BOOLEAN=false, relforcerowsecurity BOOLEAN=false, relispartition BOOLEAN=false, relreplident=d,
relpartbound, relacl VARCHAR[], reloptions VARCHAR[]""", PgCatalog::classes));
        own.put("pg_attribute", new Definition("""
attrelid BIGINT, attname, attnum SMALLINT, atttypid BIGINT, atttypmod INTEGER, attlen SMALLINT, attnotnull BOOLEAN, attstorage,
attndims INTEGER, atthasdef BOOLEAN=false, attisdropped BOOLEAN=false, attislocal BOOLEAN=true, attidentity=, attgenerated=,
attcompression=, attcollation BIGINT=0, attstattarget INTEGER=-1, attacl VARCHAR[], attoptions VARCHAR[]""", PgCatalog::attributes));
        own.put("pg_type", new Definition("""
oid BIGINT, typname, typlen SMALLINT, typelem BIGINT, typarray BIGINT, typinput, typnamespace BIGINT=11, typowner BIGINT=10,
typtype=b, typrelid BIGINT=0, typbasetype BIGINT=0, typtypmod INTEGER=-1, typnotnull BOOLEAN=false, typcollation BIGINT=0,
typdefault, typdelim""", PgCatalog::types));
        own.put(
                "pg_index",
                new Definition(
                        """
indexrelid BIGINT, indrelid BIGINT, indkey SMALLINT[], indoption SMALLINT[], indnatts SMALLINT, indnkeyatts SMALLINT,
indisprimary BOOLEAN=true, indisunique BOOLEAN=true, indisvalid BOOLEAN=true, indimmediate BOOLEAN=true,
indisclustered BOOLEAN=false, indisreplident BOOLEAN=false, indpred, indexprs""",
                        (inventory, table) -> keyed(inventory)
                                .forEach(each -> table.add(
                                        each.oid() + 1,
                                        each.oid(),
                                        each.keyNumbers(),
                                        Collections.nCopies(each.key().size(), 0),
                                        each.key().size(),
                                        each.key().size()))));
        own.put(
                "pg_constraint",
                new Definition(
                        """
oid BIGINT, conname, connamespace BIGINT, conrelid BIGINT, conindid BIGINT, conkey SMALLINT[], contype=p,
condeferrable BOOLEAN=false, condeferred BOOLEAN=false, convalidated BOOLEAN=true, contypid BIGINT=0, conparentid BIGINT=0,
confrelid BIGINT=0, confkey SMALLINT[], confupdtype, confdeltype""",
                        (inventory, table) -> keyed(inventory)
                                .forEach(each -> table.add(
                                        each.oid() + 2,
                                        each.keyName(),
                                        Inventory.schemaOid(each.schema()),
                                        each.oid(),
                                        each.oid() + 1,
                                        each.keyNumbers()))));
        return own;
    }

    /** The tables about the server and the session, and all the others with them. */
    private static Map<String, Definition> tables() {
        Map<String, Definition> own = ofRelations();
        own.put("pg_am", new Definition("oid BIGINT, amname, amtype", (inventory, table) -> {
            table.add(HEAP, "streamhouse", "t");
            table.add(BTREE, "btree", "i");
        }));
        own.put(
                "pg_database",
                new Definition(
                        """
oid BIGINT, datname, datdba BIGINT=10, encoding INTEGER=6, datcollate=C, datctype=C, datallowconn BOOLEAN=true,
datistemplate BOOLEAN=false, dattablespace BIGINT=0, datacl VARCHAR[]""",
                        (inventory, table) -> table.add(1, inventory.principal().workspace())));
        own.put(
                "pg_roles",
                new Definition(
                        "oid BIGINT, rolname, rolcanlogin BOOLEAN=true, rolsuper BOOLEAN=false",
                        (inventory, table) ->
                                table.add(OWNER, inventory.principal().name())));
        own.put(
                "pg_settings",
                new Definition(
                        "name, setting",
                        (inventory, table) -> Variables.KNOWN.stream()
                                .filter(each -> each.fixed() || each.name().equals(Variables.ISOLATION))
                                .forEach(each -> table.add(each.name(), each.initial()))));
        own.put("pg_get_keywords", new Definition("word", (inventory, table) -> KEYWORDS.forEach(table::add)));
        own.put(
                "pg_tables",
                new Definition(
                        "schemaname, tablename, tableowner",
                        (inventory, table) -> inventory
                                .relations()
                                .forEach(each -> table.add(
                                        each.schema(),
                                        each.name(),
                                        inventory.principal().name()))));
        Map<String, Definition> all = new HashMap<>();
        own.forEach((name, definition) -> all.put("pg_catalog." + name, definition));
        InformationSchema.tables().forEach((name, definition) -> all.put("information_schema." + name, definition));
        return Map.copyOf(all);
    }

    static List<Relation> keyed(Inventory inventory) {
        return inventory.relations().stream()
                .filter(each -> !each.key().isEmpty())
                .toList();
    }

    private static void classes(Inventory inventory, CatalogTable table) {
        inventory
                .relations()
                .forEach(each -> table.add(
                        each.oid(),
                        each.name(),
                        Inventory.schemaOid(each.schema()),
                        "r",
                        HEAP,
                        each.columns().size(),
                        !each.key().isEmpty()));
        keyed(inventory)
                .forEach(each -> table.add(
                        each.oid() + 1,
                        each.keyName(),
                        Inventory.schemaOid(each.schema()),
                        "i",
                        BTREE,
                        each.key().size(),
                        false));
    }

    private static void attributes(Inventory inventory, CatalogTable table) {
        for (Relation each : inventory.relations()) {
            int number = 0;
            for (Column column : each.columns()) {
                PgType type = PgType.of(column.type().sql());
                table.add(
                        each.oid(),
                        column.name(),
                        ++number,
                        type.oid(),
                        type.modifier(),
                        type.bytes(),
                        inventory.isNotNull(each, column),
                        type.bytes() < 0 ? "x" : "p",
                        type.array() ? 1 : 0);
            }
        }
    }

    private static void types(Inventory inventory, CatalogTable table) {
        for (PgType type : PgType.all()) {
            table.add(
                    type.oid(),
                    type.name(),
                    type.bytes(),
                    type.array() ? type.base().oid : 0,
                    type.array() ? 0 : type.base().arrayOid,
                    type.array() ? "array_in" : type.name() + "in",
                    Inventory.CATALOG_OID,
                    OWNER,
                    "b",
                    0,
                    0,
                    -1,
                    false,
                    0,
                    null,
                    ",");
        }
    }

    private static void objects(Inventory inventory, CatalogTable table) {
        table.add(PG_CLASS, "regclass", "pg_class", "pg_class");
        table.add(Inventory.CATALOG_OID, "regnamespace", "pg_catalog", "pg_catalog");
        PgType.all().forEach(type -> table.add(type.oid(), "regtype", type.spelling(), type.spelling(), type.name()));
        inventory
                .schemas()
                .forEach(name -> table.add(Inventory.schemaOid(name), "regnamespace", Inventory.quoted(name), name));
        for (Relation each : inventory.relations()) {
            String schema = SqlText.fold(each.schema());
            String key = "(" + String.join(", ", each.keyNames()) + ")";
            table.add(each.oid(), "regclass", each.fullName(), null, null, schema);
            if (!each.key().isEmpty()) {
                String index = Inventory.quoted(each.keyName());
                table.add(
                        each.oid() + 1,
                        "regclass",
                        index,
                        null,
                        null,
                        schema,
                        "CREATE UNIQUE INDEX " + index + " ON " + each.fullName() + " USING btree " + key,
                        each.keyNames());
                table.add(each.oid() + 2, null, index, null, null, schema, "PRIMARY KEY " + key);
            }
        }
    }
}
