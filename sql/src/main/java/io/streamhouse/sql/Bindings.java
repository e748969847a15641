package io.streamhouse.sql;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.Tier;
import io.streamhouse.sql.live.Inputs;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What each name in one query stands for, and the views that tell DuckDB so. */
final class Bindings {
    private record Binding(TableReference written, TableName table, Relation relation) {}

    private final Set<String> commonTables;
    private final List<Binding> bindings = new ArrayList<>();
    private final List<ReadPlan> plans = new ArrayList<>();
    private Supplier<@Nullable Inputs> inputs = () -> null;
    private List<String> texts = List.of();
    private @Nullable QueryClock clock;
    private @Nullable Result answer;
    private @Nullable Tier tier;
    private long asOfMicros = Long.MAX_VALUE;

    Bindings(Set<String> commonTables) {
        this.commonTables = commonTables;
    }

    void add(TableReference written, TableName table, Relation relation) {
        bindings.add(new Binding(written, table, relation));
    }

    List<ReadPlan> plans() {
        return List.copyOf(plans);
    }

    /** Lazy, since only a live query asks. */
    void dependsOn(Supplier<@Nullable Inputs> known) {
        inputs = known;
    }

    @Nullable
    Inputs inputs() {
        return inputs.get();
    }

    void drawsOn(ReadPlan plan) {
        plans.add(plan);
        drawsOn(plan.tier(), plan.asOfMicros());
    }

    void drawsOn(Tier read, long cutMicros) {
        tier = tier == null || read.compareTo(tier) < 0 ? read : tier;
        asOfMicros = Math.min(asOfMicros, cutMicros);
    }

    /** Replaces the query's own text by the first of these that DuckDB can bind. */
    void runsAs(List<String> rewritten, @Nullable QueryClock stopped) {
        texts = rewritten;
        clock = stopped;
    }

    /** Gives the query's whole result, if that is known without DuckDB. */
    void answerWith(@Nullable Result known) {
        answer = known;
    }

    @Nullable
    Result answer() {
        return answer;
    }

    List<String> texts(String written) {
        return texts.isEmpty() ? List.of(written) : texts;
    }

    @Nullable
    Tier tier() {
        return tier;
    }

    @Nullable
    Instant asOf() {
        return tier == null ? null : Instant.EPOCH.plus(asOfMicros, ChronoUnit.MICROS);
    }

    List<String> explain() {
        return bindings.stream()
                .map(binding -> binding.relation().explain())
                .distinct()
                .flatMap(List::stream)
                .toList();
    }

    boolean hides() {
        return bindings.stream().anyMatch(each -> each.relation().hides());
    }

    boolean skipsVersions() {
        return bindings.stream().anyMatch(each -> each.relation().skipsVersions());
    }

    /**
     * Starts a query on the worker, with a view for each name.
     *
     * @param fenced keeps the query's own conditions out of the scans, so that they never meet an old version
     */
    void install(Worker worker, boolean fenced) throws SQLException {
        worker.begin();
        String current = currentSchema();
        Map<String, Binding> views = new HashMap<>();
        Set<String> statements = new LinkedHashSet<>();
        for (Binding binding : bindings) {
            String schema =
                    worker.schema(Objects.requireNonNullElse(binding.written().schema(), current));
            String view = schema + "." + SqlText.name(binding.written().table());
            Binding same = views.putIfAbsent(SqlText.fold(view), binding);
            if (same == null) {
                statements.add("CREATE SCHEMA IF NOT EXISTS " + schema);
                statements.add("CREATE VIEW " + view + " AS "
                        + binding.relation().query(worker, fenced) + (fenced ? " OFFSET 0" : ""));
            } else if (!same.table().equals(binding.table())) {
                throw new StreamhouseException(
                        ErrorCode.AMBIGUOUS_NAME,
                        "One query cannot read both " + same.table() + " and " + binding.table(),
                        "Their names differ only in letter case. Query them one at a time.");
            }
        }
        for (String name : commonTables) {
            // Should DuckDB scope a name otherwise than we did, it finds this and not a file or one of its own views.
            String view = worker.schema(current) + "." + SqlText.name(name);
            if (!views.containsKey(SqlText.fold(view))) {
                statements.add("CREATE VIEW " + view + " AS SELECT 1 AS none WHERE error("
                        + SqlText.string("The name " + name + " cannot be used at this place") + ")");
            }
        }
        if (clock != null) {
            statements.addAll(clock.definitions(worker.schema(current)));
        }
        statements.add("USE " + worker.schema(current));
        Database.execute(worker.connection(), String.join("; ", statements));
        worker.allowInterrupts();
    }

    /** The schema of the tables that are named without one, so that their columns can still be named in full. */
    private String currentSchema() {
        List<String> schemas = bindings.stream()
                .filter(binding -> binding.written().schema() == null)
                .map(binding -> binding.table().schema())
                .distinct()
                .toList();
        return schemas.size() == 1 ? schemas.get(0) : "main";
    }
}
