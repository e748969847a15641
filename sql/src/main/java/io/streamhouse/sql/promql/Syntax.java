package io.streamhouse.sql.promql;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.promql.grammar.PromqlLexer;
import io.streamhouse.sql.promql.grammar.PromqlParser;
import io.streamhouse.sql.promql.series.Refusals;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.BaseErrorListener;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Recognizer;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.PredictionMode;

/** Runs the generated parser within bounds, and words errors with their place. */
final class Syntax {
    static final int LONGEST_QUERY = 1 << 18;
    private static final int DEEPEST_PARENTHESES = 64;

    /** Each may add a level to the tree, over which everything recurses. */
    private static final int MOST_OPERATORS = 500;

    private static final Pattern OPERATOR =
            Pattern.compile("(?i)[-+*/%^@\\[]|[<>][=/]?|[=!]=|and|or|unless|atan2|offset|anchored|smoothed");

    private Syntax() {}

    static PromqlParser.ExpressionContext parse(String text) {
        if (text.length() > LONGEST_QUERY) {
            throw tooLarge("is longer than " + LONGEST_QUERY + " characters");
        }
        CommonTokenStream tokens = new CommonTokenStream(new PromqlLexer(CharStreams.fromString(text)));
        check(tokens);
        PromqlParser parser = new PromqlParser(tokens);
        parser.getInterpreter().setPredictionMode(PredictionMode.SLL);
        parser.removeErrorListeners();
        parser.addErrorListener(new BaseErrorListener() {
            @Override
            public void syntaxError(
                    Recognizer<?, ?> recognizer,
                    Object symbol,
                    int line,
                    int column,
                    String why,
                    RecognitionException e) {
                throw unexpected((Token) symbol);
            }
        });
        return parser.query().expression();
    }

    /** Stops at the first string without an end, since the lexer would read to the end of the text for each. */
    private static void check(CommonTokenStream tokens) {
        int depth = 0;
        int operators = 0;
        for (; tokens.LA(1) != Token.EOF; tokens.consume()) {
            Token token = tokens.LT(1);
            String text = token.getText();
            if (token.getType() == PromqlLexer.UNEXPECTED && "\"'`".contains(text)) {
                throw error(token, "this string has no end");
            }
            depth += text.equals("(") ? 1 : text.equals(")") && depth > 0 ? -1 : 0;
            operators += OPERATOR.matcher(text).matches() ? 1 : 0;
            if (depth > DEEPEST_PARENTHESES || operators > MOST_OPERATORS) {
                throw tooLarge("has more than " + DEEPEST_PARENTHESES + " levels of parentheses, or " + MOST_OPERATORS
                        + " operators");
            }
        }
        tokens.seek(0);
    }

    static StreamhouseException tooLarge(String how) {
        return new StreamhouseException(ErrorCode.REQUEST_TOO_LARGE, "The query " + how, "Split it into several.");
    }

    private static StreamhouseException unexpected(Token token) {
        if (token.getType() == Token.EOF) {
            return error(token, "the query ends too soon");
        }
        return error(token, Refusals.shown(token.getText()) + " is not expected here");
    }

    static StreamhouseException error(Token at, String what) {
        return error(at, what, "The query is read as PromQL, as in sum by (job) (rate(requests_total[5m])).");
    }

    static StreamhouseException error(Token at, String what, String hint) {
        return new StreamhouseException(ErrorCode.SYNTAX_ERROR, "Syntax error at " + place(at) + ": " + what, hint);
    }

    static StreamhouseException needsNativeHistograms(Token at) {
        return Refusals.nativeHistograms(
                at.getText() + " at " + place(at) + " is for native histograms, which are not supported");
    }

    static String place(Token at) {
        return "line " + at.getLine() + ", column " + (at.getCharPositionInLine() + 1);
    }
}
