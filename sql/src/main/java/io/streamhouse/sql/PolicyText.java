package io.streamhouse.sql;

import io.streamhouse.catalog.access.Policy;
import io.streamhouse.sql.syntax.Token;
import io.streamhouse.sql.syntax.Tokenizer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The words that only a filter or a mask knows: {@code current_user}, {@code has_role('name')} and a mask's {@code value}. */
final class PolicyText {
    private PolicyText() {}

    /** The expression with constants for what it asks about the user, and for a mask, with {@code value} replaced. */
    static String forUser(String expression, Policy policy, @Nullable String value) {
        List<Token> tokens = new ArrayList<>();
        Tokenizer tokenizer = new Tokenizer(expression);
        for (Token token = tokenizer.next(); token.kind() != Token.Kind.END; token = tokenizer.next()) {
            tokens.add(token);
        }
        StringBuilder text = new StringBuilder();
        int copied = 0;
        for (int at = 0; at < tokens.size(); at++) {
            int start = tokens.get(at).start();
            String replacement;
            if (tokens.get(at).is("current_user")) {
                replacement = SqlText.string(policy.user());
                at += is(tokens, at + 1, "(") && is(tokens, at + 2, ")") ? 2 : 0;
            } else if (tokens.get(at).is("has_role")
                    && is(tokens, at + 1, "(")
                    && is(tokens, at + 3, ")")
                    && tokens.get(at + 2).kind() == Token.Kind.STRING) {
                replacement = String.valueOf(
                        policy.roles().stream().anyMatch(tokens.get(at + 2).value()::equalsIgnoreCase));
                at += 3;
            } else if (value != null && tokens.get(at).is("value")) {
                replacement = value;
            } else {
                continue;
            }
            text.append(expression, copied, start)
                    .append(" (")
                    .append(replacement)
                    .append(") ");
            copied = tokens.get(at).end();
        }
        return text.append(expression, copied, expression.length()).toString();
    }

    private static boolean is(List<Token> tokens, int at, String symbol) {
        return at < tokens.size() && tokens.get(at).is(symbol);
    }
}
