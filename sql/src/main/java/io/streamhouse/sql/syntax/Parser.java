package io.streamhouse.sql.syntax;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.ingest.SourceKind;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.Tier;
import io.streamhouse.sql.syntax.Token.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;

/** Parses Streamhouse's own statements. Of a query it only finds the end: DuckDB parses the rest. */
public final class Parser {
    private static final String STATEMENTS =
            "A statement starts with SELECT, WITH, FROM, VALUES, SUBSCRIBE, EXPLAIN, DESCRIBE,"
                    + " SHOW TABLES, SET, RESET, USE, INSERT, UPSERT, UPDATE, DELETE, TRUNCATE, ERASE, CREATE, ALTER, DROP, GRANT, REVOKE, REFRESH, SYNC, RESYNC, VERIFY, CHECK SOURCE or CANCEL QUERY.";
    static final List<String> QUERY_STARTS =
            List.of("SELECT", "WITH", "FROM", "VALUES", "TABLE", "PIVOT", "UNPIVOT", "(");
    private static final List<String> OTHER_VERBS = words("MERGE"
            + " BEGIN START COMMIT ROLLBACK COPY ATTACH DETACH INSTALL LOAD PRAGMA CALL EXPORT IMPORT"
            + " PREPARE EXECUTE CHECKPOINT VACUUM ANALYZE SUMMARIZE COMMENT");
    private static final List<String> OTHER_OBJECTS = words("SCHEMA STREAM STREAMING MATERIALIZED VIEW FUNCTION"
            + " SYSTEM SINK REFLEX WORKSPACE USER ROLE ROW MASK INDEX DATABASE MACRO SECRET SEQUENCE TYPE TEMP"
            + " TEMPORARY OR");

    /** DuckDB has a catalog or a schema of each name, so a query could not reach a source that had it. */
    private static final List<String> RESERVED_NAMES = words("temp system memory pg_catalog information_schema");

    private final Cursor cursor;
    private final Fragments fragments;
    private final DefinitionParser definitions;
    private final RowsParser rows;

    private Parser(String script) {
        this.cursor = new Cursor(script, 1, 1);
        this.fragments = new Fragments(cursor, script);
        this.definitions = new DefinitionParser(this, cursor, fragments);
        this.rows = new RowsParser(this, cursor, fragments);
    }

    /** Every statement of the script, or a {@code StreamhouseException} for the first that is wrong. */
    public static List<Statement> parse(String script) {
        return new Parser(script).script();
    }

    private List<Statement> script() {
        List<Statement> statements = new ArrayList<>();
        while (cursor.peek().kind() != Kind.END) {
            if (!cursor.accept(";")) {
                cursor.hint(STATEMENTS);
                statements.add(statement());
                if (!cursor.atStatementEnd()) {
                    throw cursor.expected("the end of the statement");
                }
            }
        }
        return statements;
    }

    private Statement statement() {
        if (seesQuery()) {
            return query();
        }
        Statement foreign = LanguageParser.query(cursor, fragments);
        if (foreign != null) {
            return foreign;
        }
        Governance governance = new GovernanceParser(this, cursor, fragments).statement();
        if (governance != null) {
            return new Command.Govern(governance);
        }
        Write write = definitions.statement();
        write = write == null ? rows.statement() : write;
        if (write != null) {
            return new Command.WriteTable(write);
        }
        Command ofObject = new ObjectParser(this, cursor).statement();
        ofObject = ofObject == null ? new FollowerParser(this, cursor, fragments).statement() : ofObject;
        ofObject = ofObject == null ? new FunctionParser(this, cursor, fragments).statement() : ofObject;
        ofObject = ofObject == null ? new DerivationParser(this, cursor, fragments).statement() : ofObject;
        if (ofObject != null) {
            return ofObject;
        }
        String verb = keyword();
        if (OTHER_VERBS.contains(verb)) {
            throw notSupported(verb);
        }
        Supplier<Statement> rest =
                switch (verb) {
                    case "EXPLAIN" -> this::explain;
                    case "DESCRIBE", "DESC" -> this::describe;
                    case "SUBSCRIBE" -> () -> SubscribeParser.parse(cursor, fragments);
                    case "SHOW" -> this::show;
                    case "SET" -> this::set;
                    case "RESET" -> this::reset;
                    case "USE" -> this::use;
                    case "CANCEL" -> this::cancel;
                    case "CREATE" -> this::create;
                    case "CHECK" -> this::check;
                    case "DROP" -> this::drop;
                    case "ALTER" -> this::alter;
                    case "SYNC" -> this::sync;
                    case "RESYNC" -> this::resync;
                    case "VERIFY" -> this::verify;
                    case "ERASE" -> this::erase;
                    default -> throw cursor.expected("a statement");
                };
        cursor.take();
        return rest.get();
    }

    private boolean seesQuery() {
        return QUERY_STARTS.stream().anyMatch(cursor::sees);
    }

    private Statement.Query query() {
        cursor.hint("Close each quote and comment. Write a quote inside a string as two quotes.");
        return cursor.query();
    }

    private Statement explain() {
        cursor.hint("Write EXPLAIN [ANALYZE] SELECT ...");
        boolean analyze = cursor.accept("ANALYZE");
        Statement foreign = LanguageParser.query(cursor, fragments);
        if (foreign != null) {
            return new Statement.Explain(foreign, analyze);
        }
        if (!seesQuery()) {
            throw cursor.expected("a query");
        }
        return new Statement.Explain(query(), analyze);
    }

    private Statement describe() {
        cursor.hint("Write DESCRIBE schema.table, or DESCRIBE SELECT ...");
        Statement foreign = LanguageParser.query(cursor, fragments);
        if (foreign != null) {
            return new Statement.DescribeQuery(foreign);
        }
        boolean table = cursor.accept("TABLE");
        return !table && seesQuery() ? new Statement.DescribeQuery(query()) : new Statement.Describe(table());
    }

    private Statement show() {
        cursor.hint("Write SHOW TABLES [FROM schema]. For sources, query sys.sources.");
        cursor.expect("TABLES");
        return new Statement.ShowTables(cursor.accept("FROM") || cursor.accept("IN") ? cursor.name("a schema") : null);
    }

    private Statement set() {
        cursor.hint("Write SET schema = 'shop', SET tier = 'warm' or SET freshness = '30s'.");
        Setting setting = Setting.named(cursor.name("a setting"));
        if (!cursor.accept("TO")) {
            cursor.expect("=");
        }
        return cursor.accept("DEFAULT") ? new Statement.Reset(setting) : new Statement.Set(setting, value());
    }

    private Statement reset() {
        cursor.hint("Write RESET schema, RESET tier, RESET freshness or RESET ALL.");
        return new Statement.Reset(cursor.accept("ALL") ? null : Setting.named(cursor.name("a setting")));
    }

    private Statement use() {
        cursor.hint("Write USE schema, or USE WORKSPACE name.");
        if (cursor.sees("WORKSPACE")
                && !cursor.peek(1).is(";")
                && cursor.peek(1).kind() != Kind.END) {
            cursor.take();
            return new Statement.Set(Setting.WORKSPACE, cursor.foldedName("a workspace"));
        }
        return new Statement.Set(Setting.SCHEMA, cursor.name("a schema"));
    }

    private Statement cancel() {
        cursor.hint("Write CANCEL QUERY 'id', with an id from sys.queries.");
        cursor.expect("QUERY");
        return new Statement.CancelQuery(cursor.string("a query's id"));
    }

    private Statement create() {
        cursor.hint("Write CREATE SOURCE name FROM POSTGRES 'URL' [FOR TABLES (schema.table, ...)]"
                + " [WITH (option = 'value', ...)].");
        expectSource("CREATE", "SOURCE, SCHEMA or TABLE");
        return newSource(cursor.accept("IF", "NOT", "EXISTS"));
    }

    private Statement check() {
        cursor.hint("Write CHECK SOURCE name FROM POSTGRES 'URL', and go on as in CREATE SOURCE.");
        cursor.expect("SOURCE");
        return new Command.CheckSource(newSource(false));
    }

    private Command.CreateSource newSource(boolean ifNotExists) {
        if (cursor.sees("FROM") && !cursor.peek(1).is("FROM")) {
            throw cursor.expected("a source's name");
        }
        String name = source();
        if (RESERVED_NAMES.contains(name.toLowerCase(Locale.ROOT))) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST, "The name " + name + " is reserved", "Give the source another name.");
        }
        cursor.expect("FROM");
        SourceKind kind = cursor.accept("POSTGRESQL")
                ? SourceKind.POSTGRES
                : cursor.oneOf(new SourceKind[] {SourceKind.POSTGRES, SourceKind.MYSQL, SourceKind.KAFKA});
        String url = cursor.string("a URL");
        List<TableReference> tables = new ArrayList<>();
        if (cursor.accept("FOR") && !cursor.accept("ALL", "TABLES")) {
            cursor.expect("TABLES");
            list(() -> tables.add(table()));
        }
        Map<String, String> options = cursor.accept("WITH") ? options() : Map.of();
        return new Command.CreateSource(name, ifNotExists, kind, url, List.copyOf(tables), options);
    }

    private Statement drop() {
        cursor.hint("Write DROP SOURCE [IF EXISTS] name [CASCADE].");
        expectSource("DROP", "SOURCE, SCHEMA or TABLE");
        boolean ifExists = cursor.accept("IF", "EXISTS");
        return new Command.DropSource(source(), ifExists, cascade());
    }

    boolean cascade() {
        return !cursor.accept("RESTRICT") && cursor.accept("CASCADE");
    }

    private Statement alter() {
        cursor.hint("Write ALTER SOURCE name PAUSE | RESUME | SET (option = 'value', ...),"
                + " ALTER TABLE schema.table SET (option = 'value', ...) or ALTER TIERING PAUSE | RESUME.");
        if (cursor.accept("TIERING")) {
            return pauses("PAUSE or RESUME") ? new Command.PauseTiering() : new Command.ResumeTiering();
        }
        if (cursor.accept("TABLE") || cursor.accept("STREAM")) {
            TableReference table = table();
            Write alteration = definitions.alteration(table);
            if (alteration != null) {
                return new Command.WriteTable(alteration);
            }
            Governance governance = new GovernanceParser(this, cursor, fragments).alteration(table);
            if (governance != null) {
                return new Command.Govern(governance);
            }
            cursor.expect("SET");
            return new Command.AlterTableSet(table, options());
        }
        expectSource("ALTER", "SOURCE, TABLE or TIERING");
        String name = source();
        if (cursor.accept("SET")) {
            return new Command.AlterSourceSet(name, options());
        }
        return pauses("PAUSE, RESUME or SET") ? new Command.PauseSource(name) : new Command.ResumeSource(name);
    }

    private boolean pauses(String choices) {
        if (!cursor.sees("PAUSE") && !cursor.sees("RESUME")) {
            throw cursor.expected(choices);
        }
        return cursor.take().is("PAUSE");
    }

    private Statement sync() {
        cursor.hint("Write SYNC source [TO WARM | TO COLD].");
        String source = source();
        return new Command.Sync(source, cursor.accept("TO") ? cursor.oneOf(Tier.values()) : Tier.HOT);
    }

    private Statement resync() {
        cursor.hint("Write RESYNC TABLE schema.table.");
        cursor.expect("TABLE");
        return new Command.ResyncTable(table());
    }

    private Statement verify() {
        cursor.hint("Write VERIFY source or VERIFY TABLE schema.table.");
        return cursor.accept("TABLE") ? new Command.VerifyTable(table()) : new Command.VerifySource(source());
    }

    private Statement erase() {
        cursor.hint("Write ERASE FROM schema.table WHERE condition.");
        cursor.expect("FROM");
        TableReference table = table();
        cursor.expect("WHERE");
        return new Command.Erase(table, fragments.until("a condition"));
    }

    private void expectSource(String verb, String choices) {
        if (OTHER_OBJECTS.contains(keyword())) {
            boolean twoWords =
                    List.of("STREAMING", "MATERIALIZED", "SYSTEM", "ROW", "OR").contains(keyword());
            throw notSupported(verb + " " + keyword() + (twoWords ? " ..." : ""));
        }
        if (!cursor.accept("SOURCE")) {
            throw cursor.expected(choices);
        }
    }

    private String source() {
        return cursor.foldedName("a source's name");
    }

    TableReference table() {
        String first = cursor.name("a table");
        return cursor.accept(".") ? new TableReference(first, cursor.name("a table")) : new TableReference(null, first);
    }

    Map<String, String> options() {
        Map<String, String> options = new LinkedHashMap<>();
        list(() -> {
            Token token = cursor.peek();
            String name = cursor.name("an option").toLowerCase(Locale.ROOT);
            if (options.containsKey(name)) {
                throw cursor.error(token, "this option is given twice");
            }
            cursor.expect("=");
            options.put(name, value());
        });
        return Collections.unmodifiableMap(options);
    }

    private String value() {
        return switch (cursor.peek().kind()) {
            case WORD, QUOTED_NAME -> cursor.name("a value in single quotes");
            case NUMBER -> cursor.take().value();
            default -> cursor.string("a value");
        };
    }

    void list(Runnable element) {
        cursor.expect("(");
        do {
            element.run();
        } while (cursor.accept(","));
        if (!cursor.accept(")")) {
            throw cursor.expected("\",\" or \")\"");
        }
    }

    private String keyword() {
        return cursor.peek().kind() == Kind.WORD ? cursor.peek().value().toUpperCase(Locale.ROOT) : "";
    }

    private static StreamhouseException notSupported(String statement) {
        return new StreamhouseException(ErrorCode.NOT_SUPPORTED, statement + " is not supported", STATEMENTS);
    }

    private static List<String> words(String text) {
        return List.of(text.split(" "));
    }
}
