package io.streamhouse.sql.kql;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.syntax.Script;
import java.util.function.Supplier;
import org.antlr.v4.runtime.Token;

/** A mistake in a query, found by code that does not know its place. */
final class Problem extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int LONGEST_WORD_SHOWN = 64;

    private final ErrorCode code;
    private final String hint;

    Problem(ErrorCode code, String message, String hint) {
        super(message, null, false, false);
        this.code = code;
        this.hint = hint;
    }

    static Problem invalid(String message, String hint) {
        return new Problem(ErrorCode.QUERY_FAILED, message, hint);
    }

    static Problem syntax(String message) {
        return new Problem(ErrorCode.SYNTAX_ERROR, message, "Check the query near that place. It is read as KQL.");
    }

    static Problem unsupported(String what) {
        return new Problem(
                ErrorCode.NOT_SUPPORTED,
                what + " is not supported",
                "Check its spelling and letter case. sys.vocabulary lists KQL's operators and functions.");
    }

    static Problem tooLarge(String message) {
        return new Problem(ErrorCode.REQUEST_TOO_LARGE, message, "Make the query shorter or flatter.");
    }

    /** A user's word, for a message of one line. */
    static String shown(String word) {
        if (Script.mayHoldSecret(word)) {
            return "(not shown)";
        }
        String line = word.replaceAll("\\p{Cc}", " ");
        return line.length() > LONGEST_WORD_SHOWN ? line.substring(0, LONGEST_WORD_SHOWN) + "..." : line;
    }

    /** Does the work, and gives its problem this place. */
    static <T> T at(Token place, Supplier<T> work) {
        try {
            return work.get();
        } catch (Problem problem) {
            throw problem.at(place);
        }
    }

    StreamhouseException at(Token place) {
        return new StreamhouseException(
                code,
                (code == ErrorCode.SYNTAX_ERROR ? "Syntax error" : "Error") + " at line " + place.getLine()
                        + ", column " + (place.getCharPositionInLine() + 1) + ": " + getMessage(),
                hint);
    }
}
