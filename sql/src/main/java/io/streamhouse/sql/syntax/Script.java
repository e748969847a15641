package io.streamhouse.sql.syntax;

import io.streamhouse.sql.syntax.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Text that holds statements with semicolons between them. No method here fails, whatever the text. */
public final class Script {
    private static final Pattern SECRET =
            Pattern.compile("://|:[^\\s:@]{0,256}+@|password\\s{0,8}=", Pattern.CASE_INSENSITIVE);

    private Script() {}

    /** Each statement, without its semicolon and the comments around it. Empty ones are left out. */
    public static List<String> split(String script) {
        List<String> statements = new ArrayList<>();
        Tokenizer tokens = new Tokenizer(script);
        int start = -1;
        int end = -1;
        Token token;
        do {
            token = tokens.next();
            if (token.kind() != Kind.END && !token.is(";")) {
                start = start < 0 ? token.start() : start;
                end = token.end();
            } else if (start >= 0) {
                statements.add(script.substring(start, end));
                start = -1;
            }
        } while (token.kind() != Kind.END);
        return statements;
    }

    /** Whether a shell can stop reading: the text ends with a semicolon, or holds only space and comments. */
    public static boolean isComplete(String script) {
        Tokenizer tokens = new Tokenizer(script);
        boolean complete = true;
        for (Token token = tokens.next(); token.kind() != Kind.END; token = tokens.next()) {
            complete = token.is(";");
        }
        return complete;
    }

    /** Whether the text may hold a password, so that no part of it should be shown or kept. */
    public static boolean mayHoldSecret(String text) {
        return SECRET.matcher(text).find();
    }
}
