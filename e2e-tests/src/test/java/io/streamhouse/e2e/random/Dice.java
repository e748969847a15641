package io.streamhouse.e2e.random;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Seeded draws, which favour the values at which things break. */
public final class Dice {
    private static final List<String> PIECES = List.of(
            "a",
            "A",
            "b",
            " ",
            "é",
            "ß",
            "€",
            "河",
            "😀",
            "'",
            "\"",
            "\\",
            "\\N",
            "NULL",
            "\t",
            "\n",
            ",",
            "{",
            "}",
            "0",
            "\uffff",
            "__debezium_unavailable_value");
    private static final List<String> NAMES = List.of(
            "id",
            "n",
            "note",
            "Größe",
            "select",
            "two words",
            "a\"b",
            "a`b",
            "it's",
            "a.b",
            "名前",
            "__offset",
            "a%b",
            "a/b",
            "file_row_number",
            "filename",
            "_row_digest",
            "_valid_from",
            "_file",
            "_KEY_id",
            "1st",
            "x$warm",
            "a?b");

    private final Random random;

    public Dice(long seed) {
        random = new Random(seed);
    }

    /** Dice of their own, for another thread. */
    public Dice split() {
        return new Dice(random.nextLong());
    }

    public int below(int bound) {
        return random.nextInt(bound);
    }

    public boolean oneIn(int times) {
        return below(times) == 0;
    }

    public <T> T of(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    public String of(String... choices) {
        return of(List.of(choices));
    }

    String several(int count, String separator, Supplier<String> one) {
        return Stream.generate(one).limit(count).collect(Collectors.joining(separator));
    }

    String name() {
        return of(NAMES);
    }

    String text() {
        return several(below(4), "", () -> of(PIECES));
    }

    /** Now and then too long and too random to be stored within its row. */
    String longText() {
        return oneIn(8) ? text() + hex(2_000 + below(4_000)) : text();
    }

    String hex(int bytes) {
        byte[] drawn = new byte[bytes];
        if (bytes > 100 || !oneIn(4)) {
            random.nextBytes(drawn);
        }
        return HexFormat.of().formatHex(drawn);
    }

    String integer(int bits, boolean signed) {
        BigInteger all = BigInteger.ONE.shiftLeft(bits);
        BigInteger least = signed ? all.shiftRight(1).negate() : BigInteger.ZERO;
        return switch (below(8)) {
            case 0 -> least.toString();
            case 1 -> least.add(all).subtract(BigInteger.ONE).toString();
            case 2, 3, 4 -> least.add(new BigInteger(bits, random)).toString();
            default -> Integer.toString(below(Math.min(40, 1 << Math.min(bits, 8))) - (signed ? 5 : 0));
        };
    }

    String decimal(int precision, int scale) {
        String digits =
                oneIn(6) ? "9".repeat(precision) : several(1 + below(precision), "", () -> Integer.toString(below(10)));
        return new BigDecimal(new BigInteger((oneIn(3) ? "-" : "") + digits), scale).toPlainString();
    }

    String finite(boolean single) {
        double value = single ? Float.intBitsToFloat(random.nextInt()) : Double.longBitsToDouble(random.nextLong());
        return oneIn(2) && Double.isFinite(value)
                ? Double.toString(value)
                : of("0", "-0", "0.1", "1.5", "1e-40", "16777217");
    }

    String date(int firstYear, int lastYear) {
        int year =
                of(List.of(firstYear, lastYear, 1582, 1900, 1969, 1970, 2031, firstYear + below(lastYear - firstYear)));
        return String.format(
                Locale.ROOT,
                "%04d-%02d-%02d",
                Math.max(firstYear, Math.min(lastYear, year)),
                1 + below(12),
                1 + below(28));
    }

    String time() {
        return oneIn(4)
                ? of("00:00:00", "23:59:59.999999", "00:00:00.000001")
                : String.format(Locale.ROOT, "%02d:%02d:%02d.%06d", below(24), below(60), below(60), below(1_000_000));
    }

    String json() {
        return of(
                "null",
                "{}",
                "[1, 2.50, null]",
                "\"é😀\"",
                "{\"b\": 18014398509481985, \"a\": {\"\": [true, -1.5e300]}}");
    }
}
