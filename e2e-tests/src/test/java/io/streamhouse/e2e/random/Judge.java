package io.streamhouse.e2e.random;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.streamhouse.e2e.Refusal;
import io.streamhouse.e2e.Reply;
import io.streamhouse.e2e.Streamhouse;
import io.streamhouse.e2e.random.SourceTable.Field;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** One source over an application's database, and all the ways in which it was seen to be wrong. */
public final class Judge implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Set<String> PASSING = Set.of("TABLE_NOT_READY", "TABLE_NOT_FOUND", "TABLE_REFUSED");

    private static final int MOST_RECALLED = 30;

    private final Streamhouse house;
    private final Application application;
    private final String name;
    private final List<String> faults = new ArrayList<>();
    private final List<Memory> memories = new ArrayList<>();
    private long transactions;
    private int recalled;

    /** Creates the source. */
    public Judge(Streamhouse house, Application application, String lake, String options) {
        this.house = house;
        this.application = application;
        name = application.database + "_" + lake;
        sql("CREATE SOURCE $source FROM " + application.source() + " WITH (lake = '" + lake + "', " + options + ")");
    }

    public Reply sql(String statement) {
        if (!statement.startsWith("CREATE") && !statement.startsWith("S")) {
            application.note(statement.replace("$source", name));
        }
        return house.sql(statement.replace("$source", name), Map.of("schema", name));
    }

    public List<String> faults() {
        return faults;
    }

    /** While the application works: transactions are whole, time goes forward, and any table can be read or says why not. */
    public void glance(Dice dice) {
        attempt("a glance", PASSING, () -> {
            List<String> counts =
                    sql("SELECT opened.n, closed.n FROM opened, closed").rows().get(0);
            long seen = Long.parseLong(counts.get(0));
            if (!counts.get(0).equals(counts.get(1)) || seen < transactions) {
                fault("after " + transactions + " transactions a query saw " + counts);
            }
            transactions = seen;
            house.sql(
                    "SELECT * FROM " + anyTable(dice),
                    Map.of("schema", name, "tier", dice.of("hot", "hot", "warm", "cold")));
        });
    }

    public void resyncAnyTable(Dice dice) {
        attempt("RESYNC", PASSING, () -> sql("RESYNC TABLE " + anyTable(dice)));
    }

    private String anyTable(Dice dice) {
        List<String> tables = sql("SELECT table_name FROM sys.tables WHERE schema_name = '$source' ORDER BY 1")
                .column("table_name");
        return quote(dice.of(tables));
    }

    /** No table may differ. If the application is at rest, each must also have been compared. */
    public void verify(boolean atRest) {
        attempt("VERIFY", Set.of(), () -> {
            Reply reply = sql("VERIFY $source");
            for (List<String> row : reply.rows()) {
                String state = row.get(reply.columns().indexOf("state"));
                if (atRest ? !state.equals("equal") : state.equals("differs")) {
                    fault("VERIFY gave " + row);
                }
            }
        });
    }

    /** With the application at rest, brings a tier up to date and compares each of its tables with the source. */
    public void compare(String tier) throws SQLException {
        List<SourceTable> tables = application.tables();
        attempt("SYNC to " + tier, Set.of(), () -> {
            List<String> here = new ArrayList<>(sql("SYNC $source TO " + tier).column("table_name"));
            here.removeAll(List.of("opened", "closed"));
            List<String> there = tables.stream().map(SourceTable::name).toList();
            if (!Set.copyOf(here).equals(Set.copyOf(there))) {
                fault("the tables are " + here + " here and " + there + " in the source");
            }
            for (SourceTable table : tables) {
                String place = table.name() + " on the " + tier + " tier";
                attempt(place, Set.of(), () -> {
                    Reply reply =
                            house.sql("SELECT * FROM " + quote(table.name()), Map.of("schema", name, "tier", tier));
                    compare(place, table, reply);
                    if (tier.equals("hot")) {
                        memories.add(new Memory(
                                table.name(),
                                Instant.now().truncatedTo(ChronoUnit.MICROS),
                                reply,
                                application.journal().length()));
                    }
                });
            }
        });
    }

    private void compare(String place, SourceTable table, Reply reply) {
        List<Field> fields = table.fields();
        List<String> types = reply.json().path("columns").findValuesAsText("type");
        if (!reply.columns().equals(fields.stream().map(Field::name).toList())) {
            fault(place + " has the columns " + reply.columns() + ", not " + application.names(fields));
            return;
        }
        List<String> selection = new ArrayList<>();
        for (int index = 0; index < fields.size(); index++) {
            SourceType type = fields.get(index).type();
            if (!List.of(type.here().split("\\|")).contains(types.get(index))) {
                fault(place + " has " + types.get(index) + " for " + type.sql());
            }
            String column = application.quote(fields.get(index).name());
            selection.add(
                    arrayAsText(type, types.get(index)) ? column : type.read().formatted(column));
        }
        List<String> expected = spell(
                application.query(
                        "SELECT " + String.join(", ", selection) + " FROM " + application.quote(table.name())),
                fields,
                types);
        difference(expected, spell(reply.rows(), fields, types))
                .ifPresent(text -> fault(place + " " + reply.columns() + types + " " + text));
    }

    static Optional<String> difference(List<String> expected, List<String> actual) {
        List<String> missing = new ArrayList<>(expected);
        List<String> extra = new ArrayList<>(actual);
        extra.removeIf(missing::remove);
        return missing.isEmpty() && extra.isEmpty()
                ? Optional.empty()
                : Optional.of("lacks " + some(missing) + " and has " + some(extra));
    }

    /** The latest states that were compared read back as of their times, but for gaps, and no version is skipped. */
    public void recall() {
        for (Memory memory : memories.stream()
                .skip(Math.max(0, memories.size() - MOST_RECALLED))
                .filter(each -> each.stillApplies(application))
                .toList()) {
            String place = memory.table() + " as of " + memory.time();
            attempt(place, Set.of("TIME_NOT_KEPT"), () -> {
                Reply past = sql("SELECT * FROM " + quote(memory.table()) + " FOR SYSTEM_TIME AS OF TIMESTAMPTZ '"
                        + memory.time() + "'");
                memory.contradiction(past, application).ifPresent(text -> fault(place + " " + text));
                recalled++;
            });
        }
        attempt("the history of transactions", Set.of(), () -> {
            Reply breaks = sql("""
        SELECT n, _valid_from, lag(n) OVER ordered AS n_before, lag(_valid_to) OVER ordered AS end_before FROM "closed$history"
        WINDOW ordered AS (ORDER BY _valid_from) QUALIFY _valid_from < end_before OR (_valid_from = end_before AND n - n_before NOT IN (0, 1))""");
            if (!breaks.rows().isEmpty()) {
                fault("the history of transactions breaks at " + breaks.rows());
            }
        });
    }

    /** Whether any past state was there to be compared. */
    public boolean hasRecalled() {
        return recalled > 0;
    }

    private static boolean arrayAsText(SourceType type, String here) {
        return type.sql().endsWith("[]") && !here.endsWith("[]");
    }

    private static List<String> spell(List<List<String>> rows, List<Field> fields, List<String> types) {
        List<String> spelt = new ArrayList<>();
        for (List<String> row : rows) {
            List<String> values = new ArrayList<>();
            for (int index = 0; index < row.size(); index++) {
                SourceType type = fields.get(index).type();
                Form form = arrayAsText(type, types.get(index)) ? Form.TEXT : type.form();
                values.add(spell(row.get(index), form, types.get(index).endsWith("[]")));
            }
            spelt.add(values.toString());
        }
        spelt.sort(null);
        return spelt;
    }

    private static String spell(String text, Form form, boolean list) {
        // MySQL's zero date arrives as NULL.
        if (text == null || (form == Form.MOMENT && text.matches("0000-00-00[ 0:.]*"))) {
            return "NULL";
        }
        if (!list) {
            return "'" + form.spell(text).replace("'", "''") + "'";
        }
        try {
            List<String> elements = new ArrayList<>();
            for (JsonNode element : JSON.readTree(text)) {
                elements.add(spell(element.isNull() ? null : element.asText(), form, false));
            }
            return elements.toString();
        } catch (JsonProcessingException e) {
            throw new AssertionError(text, e);
        }
    }

    private static String some(List<String> rows) {
        return rows.size() + " "
                + rows.stream()
                        .limit(2)
                        .map(row -> row.replaceAll("(\\w{40})\\w+", "$1..."))
                        .toList();
    }

    /** A replica that notices that it differs mends itself, which would hide the fault from every comparison. */
    public void readLog() {
        house.logs()
                .lines()
                .filter(line -> line.contains(name + "." + SourceTable.CALM))
                .filter(line -> line.contains("the replica does not have") || line.contains("should have ended at"))
                .forEach(this::fault);
    }

    private void attempt(String what, Set<String> allowedCodes, Runnable action) {
        try {
            action.run();
        } catch (Refusal refusal) {
            if (!allowedCodes.contains(refusal.code())) {
                fault(what + " failed: " + refusal.getMessage());
            }
        }
    }

    private void fault(String text) {
        application.note("FAULT in " + name);
        System.err.println("Fault in " + name + ": " + text);
        faults.add(name + ": " + text);
    }

    private static String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    @Override
    public void close() {
        sql("DROP SOURCE $source");
    }
}
