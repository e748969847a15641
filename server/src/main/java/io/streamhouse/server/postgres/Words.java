package io.streamhouse.server.postgres;

import io.streamhouse.sql.SqlLimits;
import io.streamhouse.sql.syntax.Token;
import io.streamhouse.sql.syntax.Token.Kind;
import io.streamhouse.sql.syntax.Tokenizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** A statement's tokens by number. Before the first and after the last there is only {@code END}. */
final class Words {
    private final String text;
    private final List<Token> tokens = new ArrayList<>();

    Words(String text) {
        if (text.length() > SqlLimits.DEFAULT.scriptCharacters()) {
            throw new Refusal(
                    "54000",
                    "The statement has more than " + SqlLimits.DEFAULT.scriptCharacters() + " characters",
                    "Send shorter statements, or smaller values.");
        }
        this.text = text;
        Tokenizer tokenizer = new Tokenizer(text);
        for (Token token = tokenizer.next(); token.kind() != Kind.END; token = tokenizer.next()) {
            tokens.add(token);
        }
    }

    int size() {
        return tokens.size();
    }

    Token get(int index) {
        return index >= 0 && index < size() ? tokens.get(index) : new Token(Kind.END, "", text.length(), text.length());
    }

    /** Whether these keywords or symbols stand there. */
    boolean are(int index, String... words) {
        return IntStream.range(0, words.length)
                .allMatch(word -> get(index + word).is(words[word]));
    }

    /** A keyword, an unquoted name or a symbol in lower case; for any other token, nothing. */
    String word(int index) {
        Token token = get(index);
        return token.kind() == Kind.WORD || token.kind() == Kind.SYMBOL
                ? token.value().toLowerCase(Locale.ROOT)
                : "";
    }

    /** The token as it was written. */
    String source(int index) {
        return text.substring(get(index).start(), get(index).end());
    }

    /** The space and comments before the token. */
    String gap(int index) {
        return index == 0 ? "" : text.substring(get(index - 1).end(), get(index).start());
    }

    /** The tokens from this one on, without quotes or comments. */
    String rest(int index) {
        StringBuilder rest = new StringBuilder();
        for (int at = index; at < size(); at++) {
            rest.append(at == index || gap(at).isEmpty() ? "" : " ").append(get(at).value());
        }
        return rest.toString();
    }
}
