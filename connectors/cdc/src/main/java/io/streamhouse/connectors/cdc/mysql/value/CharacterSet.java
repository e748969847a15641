package io.streamhouse.connectors.cdc.mysql.value;

import io.streamhouse.connectors.cdc.mysql.connection.MySqlLink;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.Optional;

/** Reads text in one of MySQL's character sets as the server itself would convert it. */
public interface CharacterSet {
    CharacterSet UTF8 = bytes -> new String(bytes, StandardCharsets.UTF_8);

    String decode(byte[] bytes);

    /** One that is not Unicode is asked of the server, since Java's sets of the same names differ in places. */
    static CharacterSet asked(String name, MySqlLink link) throws SQLException {
        return CodeTable.read(name, link);
    }

    static Optional<CharacterSet> unicode(String name) {
        return Optional.<CharacterSet>ofNullable(
                switch (name) {
                    case "utf8", "utf8mb3", "utf8mb4" -> UTF8;
                    case "ucs2", "utf16" -> bytes -> new String(bytes, StandardCharsets.UTF_16BE);
                    case "utf16le" -> bytes -> new String(bytes, StandardCharsets.UTF_16LE);
                    case "utf32" ->
                        bytes -> {
                            // Java's own decoder drops a leading U+FEFF.
                            int[] points = new int[bytes.length / Integer.BYTES];
                            ByteBuffer.wrap(bytes).asIntBuffer().get(points);
                            return new String(points, 0, points.length);
                        };
                    default -> null;
                });
    }
}
