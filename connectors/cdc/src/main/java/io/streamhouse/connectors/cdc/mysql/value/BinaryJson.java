package io.streamhouse.connectors.cdc.mysql.value;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.github.shyiko.mysql.binlog.event.deserialization.AbstractRowsEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import io.streamhouse.connectors.cdc.mysql.log.Bytes;
import io.streamhouse.storage.cut.DivergedException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;

/** Prints MySQL's binary JSON exactly as the server does, so that a logged value equals a copied one. */
final class BinaryJson {
    private static final int SMALL_OBJECT = 0;
    private static final int LARGE_OBJECT = 1;
    private static final int SMALL_ARRAY = 2;
    private static final int LARGE_ARRAY = 3;
    private static final int LITERAL = 4;
    private static final int INT16 = 5;
    private static final int UINT16 = 6;
    private static final int INT32 = 7;
    private static final int UINT32 = 8;
    private static final int INT64 = 9;
    private static final int UINT64 = 10;
    private static final int DOUBLE = 11;
    private static final int STRING = 12;
    private static final int OPAQUE = 15;

    private static final List<String> LITERALS = List.of("null", "true", "false");
    /** A double with more zeros than this before or after its digits has an exponent. */
    private static final int PLAIN_DIGITS = 15;

    private static final Base64.Encoder BASE64 = Base64.getMimeEncoder(76, new byte[] {'\n'});

    private final byte[] bytes;
    private final StringBuilder out = new StringBuilder();

    private BinaryJson(byte[] bytes) {
        this.bytes = bytes;
    }

    static String text(byte[] bytes) {
        // An empty value is what a NOT NULL column gets when it is given none.
        if (bytes.length == 0) {
            return "null";
        }
        BinaryJson json = new BinaryJson(bytes);
        json.value(bytes[0], 1);
        return json.out.toString();
    }

    private Bytes from(int at) {
        return new Bytes(bytes).skip(at);
    }

    private void value(int type, int at) {
        Bytes in = from(at);
        switch (type) {
            case SMALL_OBJECT, LARGE_OBJECT -> container(at, type == LARGE_OBJECT ? 4 : 2, true);
            case SMALL_ARRAY, LARGE_ARRAY -> container(at, type == LARGE_ARRAY ? 4 : 2, false);
            case LITERAL -> out.append(LITERALS.get(in.next()));
            case INT16 -> out.append((short) in.little(2));
            case UINT16 -> out.append(in.little(2));
            case INT32 -> out.append((int) in.little(4));
            case UINT32 -> out.append(in.little(4));
            case INT64 -> out.append(in.little(8));
            case UINT64 -> out.append(Long.toUnsignedString(in.little(8)));
            case DOUBLE -> out.append(number(Double.longBitsToDouble(in.little(8))));
            case STRING -> string(in.text(length(in)));
            case OPAQUE -> opaque(in.next(), new Bytes(in.take(length(in))));
            default -> throw new DivergedException("a JSON value has a part of type " + type + ", which is not known");
        }
    }

    /** A count and a size, an entry for each key, and an entry for each value, which holds a small one itself. */
    private void container(int at, int word, boolean object) {
        int count = (int) from(at).little(word);
        int keys = at + 2 * word;
        int values = keys + (object ? count * (word + 2) : 0);
        out.append(object ? '{' : '[');
        for (int index = 0; index < count; index++) {
            out.append(index == 0 ? "" : ", ");
            if (object) {
                Bytes key = from(keys + index * (word + 2));
                string(from(at + (int) key.little(word)).text((int) key.little(2)));
                out.append(": ");
            }
            int entry = values + index * (word + 1);
            int type = bytes[entry];
            boolean inline = type >= LITERAL && type <= (word == 4 ? UINT32 : UINT16);
            value(type, inline ? entry + 1 : at + (int) from(entry + 1).little(word));
        }
        out.append(object ? '}' : ']');
    }

    private static int length(Bytes in) {
        int first = in.next();
        return first < 0x80 ? first : (first & 0x7f) | length(in) << 7;
    }

    private void string(String text) {
        out.append('"');
        for (int index = 0; index < text.length(); index++) {
            char each = text.charAt(index);
            int escape = each < ' ' || each == '"' || each == '\\' ? "\"\\\b\f\n\r\t".indexOf(each) : -1;
            if (escape >= 0) {
                out.append('\\').append("\"\\bfnrt".charAt(escape));
            } else if (each < ' ') {
                out.append("\\u").append(HexFormat.of().toHexDigits(each));
            } else {
                out.append(each);
            }
        }
        out.append('"');
    }

    /** The fewest digits that read back as the same double. */
    static String number(double value) {
        if (value == 0) {
            return Double.toString(value);
        }
        BigDecimal exact = new BigDecimal(NumberOutput.toString(value, true)).stripTrailingZeros();
        if (exact.precision() == 2) {
            // That printer never gives fewer than two digits.
            BigDecimal shorter = exact.round(new MathContext(1));
            exact = shorter.doubleValue() == value ? shorter : exact;
        }
        int point = exact.precision() - exact.scale();
        if (point > -PLAIN_DIGITS && (point <= PLAIN_DIGITS || exact.scale() > 0)) {
            return exact.toPlainString() + (exact.scale() > 0 ? "" : ".0");
        }
        return exact.scaleByPowerOfTen(1 - point).toPlainString() + "e" + (point - 1);
    }

    /** A value of one of the server's other types. */
    private void opaque(int code, Bytes in) {
        switch (Objects.requireNonNullElse(ColumnType.byCode(code), ColumnType.BLOB)) {
            case NEWDECIMAL -> {
                int precision = in.next();
                int scale = in.next();
                out.append(AbstractRowsEventDataDeserializer.asBigDecimal(precision, scale, in.take(in.remaining()))
                        .setScale(scale)
                        .toPlainString());
            }
            case DATE -> string(Moment.unpack(in.little(8)).dateText());
            case DATETIME, TIMESTAMP -> string(Moment.unpack(in.little(8)).text(6));
            case TIME -> string(Moment.timeText(Moment.unpackTime(in.little(8)), 6));
            case VAR_STRING -> string(in.text(in.remaining()));
            default -> string("base64:type" + code + ":" + BASE64.encodeToString(in.take(in.remaining())));
        }
    }
}
