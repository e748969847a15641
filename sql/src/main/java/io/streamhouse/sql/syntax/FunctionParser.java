package io.streamhouse.sql.syntax;

import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.DataType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Parses the statements on functions. */
record FunctionParser(Parser parser, Cursor cursor, Fragments fragments) {
    /** The statement that comes next, or null with nothing taken if it is of another kind. */
    @Nullable
    Command statement() {
        boolean replace = cursor.sees("CREATE", "OR", "REPLACE");
        int verb = replace ? 3 : 1;
        boolean system = cursor.peek(verb).is("SYSTEM");
        boolean creates = cursor.sees("CREATE");
        if (!(creates || cursor.sees("DROP"))
                || !cursor.peek(system ? verb + 1 : verb).is("FUNCTION")) {
            return null;
        }
        while (!cursor.accept("FUNCTION")) {
            cursor.take();
        }
        if (!creates) {
            cursor.hint("Write DROP [SYSTEM] FUNCTION [IF EXISTS] name [CASCADE].");
            boolean ifExists = cursor.accept("IF", "EXISTS");
            return new Command.DropFunction(name(), system, ifExists, parser.cascade());
        }
        cursor.hint("Write CREATE [OR REPLACE] [SYSTEM] FUNCTION [IF NOT EXISTS] name(parameter TYPE, ...) RETURNS TYPE"
                + " AS expression, or ... name AS 'class' USING JAR 'path'.");
        boolean ifNotExists = !replace && cursor.accept("IF", "NOT", "EXISTS");
        TableReference name = name();
        return new Command.CreateFunction(name, system, replace, ifNotExists, cursor.accept("AS") ? jar() : sql());
    }

    private TableReference name() {
        String first = cursor.foldedName("a function's name");
        return cursor.accept(".")
                ? new TableReference(first, cursor.foldedName("a function's name"))
                : new TableReference(null, first);
    }

    private FunctionBody jar() {
        String className = cursor.string("a class's name");
        cursor.accept("LANGUAGE", "JAVA");
        cursor.expect("USING");
        cursor.expect("JAR");
        return new FunctionBody.Jar(className, cursor.string("a path"));
    }

    private FunctionBody sql() {
        List<FunctionBody.Parameter> parameters = new ArrayList<>();
        if (!cursor.accept("(", ")")) {
            parser.list(() -> {
                Token at = cursor.peek();
                String name = cursor.name("a parameter");
                if (parameters.stream().anyMatch(other -> other.name().equalsIgnoreCase(name))) {
                    throw cursor.error(at, "this parameter is given twice");
                }
                parameters.add(new FunctionBody.Parameter(name, TypeNames.read(cursor)));
            });
        }
        cursor.expect("RETURNS");
        DataType returns = TypeNames.read(cursor);
        cursor.accept("LANGUAGE", "SQL");
        if (!cursor.accept("AS") && !cursor.accept("RETURN")) {
            throw cursor.expected("AS or RETURN");
        }
        if (cursor.peek().kind() == Token.Kind.STRING && cursor.peek(1).is("LANGUAGE")) {
            throw cursor.error(cursor.peek(), "the body is an expression, without quotes around it");
        }
        Token start = cursor.peek();
        String expression = fragments.text("an expression", () -> cursor.sees(","));
        if (expression.startsWith("$")) {
            throw cursor.error(start, "the body is an expression over the parameters' names, without quotes around it");
        }
        return new FunctionBody.Sql(List.copyOf(parameters), returns, expression);
    }
}
