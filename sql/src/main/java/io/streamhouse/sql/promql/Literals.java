package io.streamhouse.sql.promql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.sql.promql.grammar.PromqlParser.DurationAtomContext;
import io.streamhouse.sql.promql.grammar.PromqlParser.DurationContext;
import io.streamhouse.sql.promql.grammar.PromqlParser.NumberContext;
import io.streamhouse.sql.promql.series.Numbers;
import io.streamhouse.sql.promql.series.Refusals;
import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** Reads the strings, numbers and durations of a query that is asked for these times. */
record Literals(Times times) {
    private static final double LONGEST_SECONDS = Long.MAX_VALUE / 1e9;
    private static final Pattern ESCAPE = Pattern.compile(
            "\\\\(?:([0-3][0-7]{2})|x(\\p{XDigit}{2})|(u\\p{XDigit}{4}|U000\\p{XDigit}{5}|U0010\\p{XDigit}{4})|(.))",
            Pattern.DOTALL);

    /** With the escapes of Go, in which a number may stand for one byte of a character. */
    static String string(Token token) {
        String quote = token.getText().substring(0, 1);
        String text = token.getText().substring(1, token.getText().length() - 1);
        if (quote.equals("`")) {
            return text;
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        int done = 0;
        for (Matcher escape = ESCAPE.matcher(text); escape.find(); done = escape.end()) {
            bytes.writeBytes(text.substring(done, escape.start()).getBytes(UTF_8));
            if (escape.group(1) != null) {
                bytes.write(Integer.parseInt(escape.group(1), 8));
            } else if (escape.group(2) != null) {
                bytes.write(Integer.parseInt(escape.group(2), 16));
            } else if (escape.group(3) != null) {
                bytes.writeBytes(
                        Character.toString(Integer.parseInt(escape.group(3).substring(1), 16))
                                .getBytes(UTF_8));
            } else {
                int known = ("abfnrtv\\" + quote).indexOf(escape.group(4));
                if (known < 0) {
                    throw Syntax.error(
                            token,
                            Refusals.shown(escape.group()) + " is not an escape",
                            "Double the backslash, or put the string in backquotes.");
                }
                bytes.write(("\007\b\f\n\r\t\013\\" + quote).charAt(known));
            }
        }
        bytes.writeBytes(text.substring(done).getBytes(UTF_8));
        try {
            return UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(bytes.toByteArray()))
                    .toString();
        } catch (CharacterCodingException e) {
            throw Syntax.error(token, "this string is not UTF-8");
        }
    }

    /** A duration gives its seconds. */
    static double number(@Nullable Token sign, NumberContext number) {
        String text = number.getText().replace("_", "");
        OptionalDouble value;
        if (number.DURATION() != null) {
            value = Numbers.duration(text);
        } else if (text.matches("0[xX]\\p{XDigit}{1,16}")) {
            value = OptionalDouble.of(new BigInteger(text.substring(2), 16).doubleValue());
        } else {
            value = text.matches("0[0-7]{1,21}")
                    ? OptionalDouble.of((double) Long.parseLong(text, 8))
                    : Numbers.parse(text);
        }
        return signed(
                sign,
                value.orElseThrow(() -> Syntax.error(
                        number.start,
                        Refusals.shown(text) + " is not a number or a duration",
                        "A duration has the units y, w, d, h, m, s and ms, in that order.")));
    }

    private static double signed(@Nullable Token sign, double value) {
        return sign != null && sign.getText().equals("-") ? -value : value;
    }

    long offset(@Nullable Token sign, DurationAtomContext atom) {
        return millis(atom.start, signed(sign, seconds(atom)));
    }

    long length(DurationContext duration) {
        long millis = millis(duration.start, seconds(duration));
        if (millis <= 0) {
            throw Syntax.error(duration.start, "this duration must be 1ms or more");
        }
        return millis;
    }

    private static long millis(Token at, double seconds) {
        if (Double.isNaN(seconds) || Math.abs(seconds) > LONGEST_SECONDS) {
            throw Syntax.error(at, "this duration is out of range");
        }
        return Math.round(seconds * 1e6) / 1000;
    }

    private double seconds(DurationContext duration) {
        if (duration.durationAtom() != null) {
            return seconds(duration.durationAtom());
        }
        double first = seconds(duration.duration(0));
        return duration.operator == null
                ? signed(duration.sign, first)
                : Operator.written(duration.operator.getText())
                        .orElseThrow()
                        .apply(first, seconds(duration.duration(1)));
    }

    private double seconds(DurationAtomContext atom) {
        if (atom.NAME() == null) {
            return atom.number() == null ? seconds(atom.duration(0)) : number(null, atom.number());
        }
        return switch (atom.NAME().getText().toLowerCase(Locale.ROOT) + "/"
                + atom.duration().size()) {
            case "step/0" -> times.step() / 1000.0;
            case "range/0" -> (times.end() - times.start()) / 1000.0;
            case "min_of/2" -> Math.min(seconds(atom.duration(0)), seconds(atom.duration(1)));
            case "max_of/2" -> Math.max(seconds(atom.duration(0)), seconds(atom.duration(1)));
            default ->
                throw Syntax.error(
                        atom.start, "a duration can only call step(), range(), min_of(a, b) and max_of(a, b)");
        };
    }
}
