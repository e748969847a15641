package io.streamhouse.sql.kql;

import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.kql.grammar.KqlParser.BodyContext;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A KQL query as SQL, which is then checked and run like any other. */
public final class Kql {
    /** The tables that the user may know of. */
    public interface Tables {
        /** Fails as a query of the table would, if there is none. */
        List<Result.Field> columns(TableReference table);
    }

    private final String sql;
    private final List<Column> columns;

    private Kql(String sql, List<Column> columns) {
        this.sql = sql;
        this.columns = columns;
    }

    /** Every mistake is a {@code StreamhouseException} that gives its line and column. */
    public static Kql translate(String text, Tables tables) {
        BodyContext body = Syntax.parse(text);
        Translator translator = new Translator(tables);
        return Problem.at(body.pipeline().start, () -> {
            Rows rows = Scope.root(translator).after(body.let()).rows(body.pipeline());
            return new Kql(translator.query(rows), rows.columns());
        });
    }

    /** All that is supported, by kind. */
    public static Map<String, Set<String>> vocabulary() {
        Set<String> operators = new TreeSet<>(Syntax.OPERATORS);
        operators.addAll(List.of("datatable", "let", "print", "range"));
        return Map.of(
                "operator", operators,
                "keyword", Predicates.words(),
                "function", Calls.names(),
                "aggregate", Aggregates.names());
    }

    public String sql() {
        return sql;
    }

    /** The columns of the SQL's result, as KQL names them. */
    public List<Result.Field> fields(List<Result.Field> ofSql) {
        return Presentation.fields(columns, ofSql);
    }

    /** Turns the values of a row of that result into KQL's. */
    public void present(@Nullable Object[] row) {
        Presentation.present(columns, row);
    }
}
