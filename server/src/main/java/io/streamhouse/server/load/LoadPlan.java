package io.streamhouse.server.load;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Spelling;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.TableSchema;
import java.text.Normalizer;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Which field of a file goes into which column, and how it is read. */
record LoadPlan(List<Target> targets, List<String> key) {
    /**
     * One column.
     *
     * @param fixed whether its type is that of a table that exists
     */
    record Target(int field, String name, Conversion conversion, boolean fixed) {}

    static LoadPlan of(Survey survey, @Nullable TableSchema table, LoadOptions options, Consumer<String> notes) {
        Map<String, Survey.Field> fields = named(survey, table, options, notes);
        List<String> known = List.copyOf(fields.keySet());
        options.ignored().forEach(name -> fields.remove(require("--ignore", name, known)));
        if (fields.isEmpty()) {
            throw Refusals.invalid("The file has no columns", "Load a file with at least one row or a header.");
        }
        Map<String, DataType> asked = new HashMap<>();
        options.types().forEach((name, type) -> asked.put(require("--type", name, fields.keySet()), type));
        Inference inference = new Inference(survey, options, notes);
        Map<String, Column> columns = new LinkedHashMap<>();
        if (table != null) {
            table.visibleColumns().forEach(column -> columns.put(column.name(), column));
        }
        Map<String, Target> targets = new LinkedHashMap<>();
        fields.forEach((name, field) -> {
            Column column = table == null ? null : column(name, field, columns, asked.get(name));
            String target = column == null ? name : column.name();
            Conversion conversion = inference.conversion(
                    target, field, column == null ? asked.get(name) : column.type(), asked.containsKey(name));
            if (targets.put(target, new Target(field.index(), target, conversion, column != null)) != null) {
                throw Refusals.invalid(
                        "The file has two columns for " + target, "Leave one out with --ignore " + name + ".");
            }
        });
        List<String> key = options.key().stream()
                .map(name -> require("--key", name, targets.keySet()))
                .toList();
        if (table != null) {
            List<String> actual = table.keyless()
                    ? List.of()
                    : table.keyColumns().stream().map(Column::name).toList();
            if (!key.isEmpty() && !Set.copyOf(key).equals(Set.copyOf(actual))) {
                throw Refusals.option(
                        "The table exists, and has "
                                + (actual.isEmpty() ? "no key" : "the key " + String.join(",", actual)),
                        "Leave --key out, or load into another table.");
            }
            key = actual;
            List<String> missing = columns.keySet().stream()
                    .filter(name -> !targets.containsKey(name))
                    .toList();
            if (!missing.isEmpty()) {
                notes.accept("The file has nothing for " + String.join(", ", missing) + ".");
            }
        }
        return new LoadPlan(List.copyOf(targets.values()), key);
    }

    List<Column> columns() {
        return targets.stream()
                .map(target -> new Column(0, target.name(), target.conversion().type()))
                .toList();
    }

    /** Gives each field a name of its own, and leaves out those with neither a name nor a value. */
    private static Map<String, Survey.Field> named(
            Survey survey, @Nullable TableSchema table, LoadOptions options, Consumer<String> notes) {
        Map<String, Survey.Field> fields = new LinkedHashMap<>();
        Set<String> taken = new HashSet<>();
        boolean byPosition = table != null && Objects.equals(options.headerLine(), 0);
        for (Survey.Field field : survey.fields()) {
            String name = field.name().strip();
            if (survey.delimiter() != null && !options.keepNames()) {
                name = Normalizer.normalize(NumberText.ascii(name), Normalizer.Form.NFC)
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("\\s+", "_");
            }
            if (name.isEmpty()
                    && field.declared() == null
                    && field.profile().values == 0
                    && field.profile().firstNullWord == null) {
                continue;
            }
            if (name.isEmpty()) {
                name = byPosition
                                && table != null
                                && field.index() < table.visibleColumns().size()
                        ? table.visibleColumns().get(field.index()).name()
                        : "column" + (field.index() + 1);
            }
            String unique = name;
            for (int number = 2; !taken.add(unique.toLowerCase(Locale.ROOT)); number++) {
                unique = name + "_" + number;
            }
            if (!unique.equals(name)) {
                notes.accept("Column " + (field.index() + 1) + " is named " + unique + ", since there is already a "
                        + name + ".");
            }
            fields.put(unique, field);
        }
        if (fields.size() > Records.MAX_COLUMNS) {
            throw Records.tooManyColumns("The file");
        }
        return fields;
    }

    private static Column column(
            String name, Survey.Field field, Map<String, Column> columns, @Nullable DataType asked) {
        Column column = columns.get(find(name, columns.keySet())
                .orElseThrow(() -> new StreamhouseException(
                        ErrorCode.COLUMN_NOT_FOUND,
                        "The table has no column for the file's column " + (field.index() + 1) + ", "
                                + Refusals.show(name),
                        Spelling.suggest(name, columns.keySet(), "Add it with ALTER TABLE.")
                                + " --ignore COLUMNS leaves columns of the file out.")));
        if (asked != null && !asked.equals(requireNonNull(column).type())) {
            throw Refusals.option(
                    "The table exists, and its column " + column.name() + " is "
                            + column.type().sql(),
                    "Leave --type out, or load into another table.");
        }
        return requireNonNull(column);
    }

    private static String require(String option, String name, Collection<String> known) {
        return find(name, known)
                .orElseThrow(() -> new StreamhouseException(
                        ErrorCode.COLUMN_NOT_FOUND,
                        option + " names " + Refusals.show(name) + ", which is not a column of the file",
                        Spelling.suggest(name, known, "Its columns are " + String.join(", ", known) + ".")));
    }

    /** The one name that is the same but for case; or failing that, but for case, spaces, dashes and underscores. */
    private static Optional<String> find(String name, Collection<String> known) {
        return known.stream().filter(name::equalsIgnoreCase).findFirst().or(() -> {
            List<String> alike =
                    known.stream().filter(each -> bare(each).equals(bare(name))).toList();
            return alike.size() == 1 ? Optional.of(alike.get(0)) : Optional.empty();
        });
    }

    private static String bare(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFKC)
                .toLowerCase(Locale.ROOT)
                .replaceAll("[\\s_-]", "");
    }
}
