package io.streamhouse.sql.kql;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.sql.kql.grammar.KqlLexer;
import io.streamhouse.sql.kql.grammar.KqlParser;
import io.streamhouse.sql.kql.grammar.KqlParser.BodyContext;
import io.streamhouse.sql.kql.grammar.KqlParser.CallContext;
import io.streamhouse.sql.kql.grammar.KqlParser.NameContext;
import io.streamhouse.sql.kql.grammar.KqlParser.OptionContext;
import io.streamhouse.sql.kql.grammar.KqlParser.PostfixContext;
import io.streamhouse.sql.syntax.Script;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.InputMismatchException;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.ParserATNSimulator;
import org.antlr.v4.runtime.atn.PredictionContextCache;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.dfa.DFA;
import org.antlr.v4.runtime.misc.Interval;
import org.antlr.v4.runtime.misc.ParseCancellationException;
import org.antlr.v4.runtime.tree.ParseTree;
import org.jspecify.annotations.Nullable;

/** Parses a query, within bounds. */
final class Syntax {
    static final List<String> OPERATORS = List.of(("count distinct extend filter getschema invoke join limit lookup"
                    + " make-series mv-apply mv-expand order parse parse-where project project-away project-keep"
                    + " project-rename project-reorder render sample serialize sort summarize take top union where")
            .split(" "));

    private static final List<String> OTHER_STARTS =
            List.of("alias", "declare", "evaluate", "externaldata", "find", "restrict", "search", "set");
    private static final int DEEPEST = 50;
    private static final int MOST_TOKENS = 200_000;
    private static final int MOST_CACHED_STATES = 20_000;
    private static final int MOST_CHOICES_SHOWN = 4;
    private static final int LONGEST_OPERATOR = 40;
    private static final Pattern OPERATOR = Pattern.compile("[A-Za-z_]++(-[a-z]++)*+");

    /** What ANTLR learns from parses. It only grows, so it is replaced when it is large. */
    private static final class Predictions {
        private final PredictionContextCache contexts = new PredictionContextCache();
        private final DFA[] decisions = IntStream.range(0, KqlParser._ATN.getNumberOfDecisions())
                .mapToObj(number -> new DFA(KqlParser._ATN.getDecisionState(number), number))
                .toArray(DFA[]::new);

        boolean isLarge() {
            return Stream.of(decisions).mapToInt(each -> each.states.size()).sum() > MOST_CACHED_STATES;
        }
    }

    private static final AtomicReference<Predictions> PREDICTIONS = new AtomicReference<>(new Predictions());

    private Syntax() {}

    static BodyContext parse(String text) {
        CommonTokenStream tokens = new CommonTokenStream(new KqlLexer(CharStreams.fromString(text)));
        check(tokens);
        KqlParser parser = new KqlParser(tokens);
        Predictions known = PREDICTIONS.updateAndGet(old -> old.isLarge() ? new Predictions() : old);
        parser.setInterpreter(new ParserATNSimulator(parser, KqlParser._ATN, known.decisions, known.contexts));
        parser.getInterpreter().setPredictionMode(PredictionMode.SLL);
        parser.removeErrorListeners();
        parser.setErrorHandler(new BailErrorStrategy());
        try {
            return parser.query().body();
        } catch (ParseCancellationException e) {
            RecognitionException cause = (RecognitionException) requireNonNull(e.getCause());
            Token found = cause.getOffendingToken();
            List<String> expected = cause instanceof InputMismatchException ? choices(cause) : List.of();
            throw Problem.syntax((expected.isEmpty()
                                    ? "did not expect "
                                    : "expected " + String.join(" or ", expected) + " but found ")
                            + describe(found, text))
                    .at(found);
        }
    }

    private static void check(CommonTokenStream tokens) {
        int depth = 0;
        String before = ";";
        for (Token token = tokens.LT(1); token.getType() != Token.EOF; token = tokens.LT(1)) {
            String text = token.getText();
            depth += text.length() > 1 ? 0 : "([{".contains(text) ? 1 : ")]}".contains(text) ? -1 : 0;
            if (depth > DEEPEST) {
                throw Problem.tooLarge("brackets nest more than " + DEEPEST + " deep")
                        .at(token);
            }
            if (token.getTokenIndex() >= MOST_TOKENS) {
                throw Problem.tooLarge("the query has more than " + MOST_TOKENS + " words and signs")
                        .at(token);
            }
            if (token.getType() == KqlLexer.OTHER && "\"'`".contains(text)) {
                throw Problem.syntax("this string is never closed").at(token);
            }
            if (before.equals("|")) {
                int start = token.getStartIndex();
                Matcher word =
                        OPERATOR.matcher(token.getInputStream().getText(Interval.of(start, start + LONGEST_OPERATOR)));
                if (word.lookingAt() && !OPERATORS.contains(word.group())) {
                    throw Problem.unsupported("the operator " + word.group()).at(token);
                }
            } else if (before.equals(";") && text.equals(".")) {
                throw Problem.unsupported("a management command").at(token);
            } else if (List.of(";", "=", "(", "{").contains(before)
                    && OTHER_STARTS.contains(text)
                    && (tokens.LA(2) == KqlLexer.NAME
                            || tokens.LA(2) == KqlLexer.STRING
                            || text.equals("externaldata")
                            || (before.equals(";") && tokens.LA(2) == KqlLexer.LIST_TEST))) {
                throw Problem.unsupported(text).at(token);
            }
            before = text;
            tokens.consume();
        }
        tokens.seek(0);
    }

    private static List<String> choices(RecognitionException cause) {
        List<Integer> types = cause.getExpectedTokens().toList();
        return types.size() > MOST_CHOICES_SHOWN
                ? List.of()
                : types.stream()
                        .map(type -> type == Token.EOF
                                ? "\"|\" or the end of the query"
                                : KqlParser.VOCABULARY
                                        .getDisplayName(type)
                                        .replace('\'', '"')
                                        .toLowerCase(Locale.ROOT))
                        .toList();
    }

    /** A stray quote can turn part of a password into a word. */
    private static String describe(Token token, String text) {
        return switch (token.getType()) {
            case Token.EOF -> "the end of the query";
            case KqlLexer.STRING -> "a string";
            default -> Script.mayHoldSecret(text) ? "this" : '"' + Problem.shown(token.getText()) + '"';
        };
    }

    /** The one operand that is all of the expression, or null if it has an operator. */
    static @Nullable PostfixContext operand(@Nullable ParseTree expression) {
        ParseTree node = expression;
        while (node != null && !(node instanceof PostfixContext)) {
            node = node.getChildCount() == 1 ? node.getChild(0) : null;
        }
        return (PostfixContext) node;
    }

    /** The call that is all of the expression, if one is. */
    static @Nullable CallContext call(ParseTree expression) {
        PostfixContext operand = operand(expression);
        return operand == null || !operand.access().isEmpty() ? null : operand.call();
    }

    static String name(NameContext name) {
        String text = name.STRING() == null ? name.getText() : Literals.string(name.STRING());
        if (text.isEmpty()) {
            throw Problem.syntax("a name cannot be empty").at(name.start);
        }
        return text;
    }

    /** The values of an operator's options, which must be among these. Hints change no result, and are left out. */
    static Map<String, String> options(List<OptionContext> written, String... allowed) {
        Map<String, String> options = new HashMap<>();
        for (OptionContext option : written) {
            String key = option.key.getText();
            if (List.of(allowed).contains(key)) {
                options.put(
                        key,
                        option.name() != null
                                ? name(option.name())
                                : option.literal().STRING().isEmpty()
                                        ? option.literal().getText()
                                        : Literals.string(option.literal().STRING(0)));
            } else if (option.key.getType() != KqlLexer.HINT) {
                throw Problem.unsupported("the option " + key + " of this operator")
                        .at(option.start);
            }
        }
        return options;
    }

    /** An option that has one of these values, or else the first. */
    static String choice(Map<String, String> options, String key, String... values) {
        String value = options.getOrDefault(key, values[0]);
        if (!List.of(values).contains(value)) {
            throw new Problem(
                    ErrorCode.NOT_SUPPORTED,
                    key + "=" + Problem.shown(value) + " is not supported",
                    "Write one of " + String.join(", ", values) + ".");
        }
        return value;
    }
}
