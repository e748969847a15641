package io.streamhouse.sql.kql;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.sql.kql.grammar.KqlParser.AccessContext;
import io.streamhouse.sql.kql.grammar.KqlParser.CallContext;
import io.streamhouse.sql.kql.grammar.KqlParser.ItemContext;
import io.streamhouse.sql.kql.grammar.KqlParser.NameContext;
import io.streamhouse.sql.kql.grammar.KqlParser.PostfixContext;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.tree.ParseTree;
import org.jspecify.annotations.Nullable;

/** The names that Kusto gives to columns which the query leaves unnamed. One instance serves one operator. */
final class Names {
    private static final Pattern KEEPS_NAME = Pattern.compile(
            "abs|bin|bin_at|ceiling|exp2?|floor|format_(datetime|timespan)|log(2|10)?|parse_(csv|json)|round|split|sqrt|startofday"
                    + "|to(bool|boolean|int|long|real|double|decimal|string|datetime|timespan|guid|dynamic|hex)");

    private final Set<String> taken = new HashSet<>();

    /** After the column, the path into one, or the aggregate that the expression reads. Empty if it is more than that. */
    static String of(@Nullable ParseTree expression) {
        PostfixContext operand = Syntax.operand(expression);
        if (operand == null || operand.literal() != null) {
            return "";
        }
        CallContext call = operand.call();
        StringBuilder name = new StringBuilder();
        if (call == null) {
            name.append(operand.name() == null ? of(operand.pipeline()) : Syntax.name(operand.name()));
        } else if (KEEPS_NAME.matcher(Syntax.name(call.name())).matches()) {
            name.append(of(call.argument(0)));
        } else {
            name.append(Aggregates.usualName(call));
        }
        for (AccessContext access : operand.access()) {
            PostfixContext index = Syntax.operand(access.expression());
            if (name.isEmpty() || (access.name() == null && (index == null || index.literal() == null))) {
                return "";
            }
            name.append('_')
                    .append(
                            index == null
                                    ? Syntax.name(access.name())
                                    : index.getText().replaceAll("[\"']", ""));
        }
        return name.toString();
    }

    Names reserving(List<Column> columns) {
        columns.forEach(column -> taken.add(column.name()));
        return this;
    }

    /** The name, with a number after it if it is taken. For none, {@code Column1} and so on. */
    String unique(String wanted) {
        Rows.requireFew(taken.size());
        String stem = wanted.isEmpty() ? "Column" : wanted;
        String name = wanted.isEmpty() ? stem + 1 : wanted;
        for (int number = 1; !taken.add(name); number++) {
            name = stem + number;
        }
        return name;
    }

    String given(NameContext written) {
        String name = Syntax.name(written);
        if (!taken.add(name)) {
            throw new Problem(ErrorCode.AMBIGUOUS_NAME, "two columns are named " + Problem.shown(name), "Rename one.")
                    .at(written.start);
        }
        return name;
    }

    /** For the values of one item, each with the name that it has by itself. */
    List<String> of(ItemContext item, List<String> usual) {
        if (item.name().size() > usual.size()) {
            throw Problem.invalid("there are more names than values", "Give one name for each.")
                    .at(item.start);
        }
        return IntStream.range(0, usual.size())
                .mapToObj(index -> index < item.name().size() ? given(item.name(index)) : unique(usual.get(index)))
                .toList();
    }
}
