package io.streamhouse.sql.function;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.sql.syntax.Dialect;
import io.streamhouse.sql.syntax.FunctionBody;
import io.streamhouse.sql.syntax.Token;
import io.streamhouse.sql.syntax.Tokens;
import io.streamhouse.sql.syntax.Tokens.Span;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * A SQL function in one dialect. A call becomes the body, with casts around the arguments and the result.
 *
 * @param types spells a type in that dialect
 */
public record Macro(String name, FunctionBody.Sql body, Dialect dialect, Function<DataType, String> types)
        implements Calls.Callee {
    private static final Set<String> QUERIES = Tokens.words("FROM WITH VALUES TABLE PIVOT UNPIVOT");

    /** Refuses a body that reads rows, or binds names that could hide the columns in an argument. */
    public static void requireClosed(String expression) {
        Tokens tokens = new Tokens(expression, Dialect.FLINK);
        for (int at = 0; at < tokens.size(); at++) {
            Token.Kind afterArrow = tokens.get(at + 2).kind();
            boolean query = tokens.is(at, "SELECT") || (tokens.is(at - 1, "(") && tokens.isOneOf(at, QUERIES));
            boolean lambda = tokens.is(at, "LAMBDA")
                    || (tokens.is(at, "FOR") && tokens.is(tokens.parent(at), "["))
                    || (tokens.is(at, "-", ">")
                            && !tokens.is(at + 2, ">")
                            && afterArrow != Token.Kind.STRING
                            && afterArrow != Token.Kind.NUMBER);
            if (query || lambda) {
                throw new StreamhouseException(
                        ErrorCode.NOT_SUPPORTED,
                        "A function's body cannot have a " + (query ? "query" : "lambda"),
                        "Write one expression over the parameters, without SELECT.");
            }
        }
    }

    @Override
    public String call(List<String> arguments) {
        List<FunctionBody.Parameter> parameters = body.parameters();
        if (arguments.size() != parameters.size()) {
            throw new StreamhouseException(
                    ErrorCode.QUERY_FAILED,
                    "The function " + name + " takes " + parameters.size()
                            + (parameters.size() == 1 ? " argument" : " arguments") + ", not " + arguments.size(),
                    "sys.functions shows its parameters.");
        }
        Tokens tokens = new Tokens(body.expression(), dialect);
        Map<Span, String> replacements = new HashMap<>();
        long length = 0;
        for (int at = 0; at < tokens.size(); at++) {
            int index = parameterAt(tokens, at);
            if (index >= 0) {
                String value = cast(arguments.get(index), parameters.get(index).type());
                length += value.length();
                Calls.requireShort(length);
                replacements.put(new Span(at, at + 1), value);
            }
        }
        return cast(tokens.replacing(replacements), body.returns());
    }

    /** A word that is spelt like a parameter may yet be a function, a field, a type or a unit of time. */
    private int parameterAt(Tokens tokens, int at) {
        boolean other = !tokens.isName(at)
                || tokens.is(at + 1, "(")
                || tokens.get(at + 1).kind() == Token.Kind.STRING
                || tokens.get(at - 1).kind() == Token.Kind.STRING
                || tokens.is(at - 1, ".")
                || tokens.is(at - 1, "AS")
                || tokens.is(at - 2, ":", ":")
                || tokens.is(at - 2, "INTERVAL")
                || tokens.is(at - 2, "EXTRACT", "(");
        return other
                ? -1
                : IntStream.range(0, body.parameters().size())
                        .filter(index -> body.parameters()
                                .get(index)
                                .name()
                                .equalsIgnoreCase(tokens.get(at).value()))
                        .findFirst()
                        .orElse(-1);
    }

    private String cast(String expression, DataType type) {
        return "CAST((" + expression + ") AS " + types.apply(type) + ")";
    }
}
