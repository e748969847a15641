package io.streamhouse.connectors.cdc.mysql.value;

import io.streamhouse.connectors.cdc.JdbcLink;
import io.streamhouse.connectors.cdc.mysql.connection.MySqlLink;
import java.nio.charset.Charset;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A character set that is not Unicode, as a table of what the server makes of each of its codes. */
final class CodeTable implements CharacterSet {
    /** The first byte of the three-byte codes that the Japanese EUC sets have. */
    private static final int THIRD_PLANE = 0x8f;
    /** Takes the first code and how many runs of 256 to try, and gives those that are one whole character. */
    private static final String QUERY = """
            WITH RECURSIVE byte(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM byte WHERE n < 255),
              code AS (SELECT ? + high.n * 256 + low.n AS n FROM byte high, byte low WHERE high.n < ?)
            SELECT n, CONVERT(CONVERT(CHAR(n) USING %1$s) USING utf8mb4) FROM code
            WHERE CHAR_LENGTH(CONVERT(CHAR(n) USING %1$s)) = 1 AND CAST(CONVERT(CHAR(n) USING %1$s) AS BINARY) = CHAR(n)""";

    /** Code points by code: of one byte, then of two, then of three. -1 where there is none. */
    private final int[] points;
    /** For the four-byte codes of GB 18030, which are too many to ask for and follow a rule. */
    private final @Nullable Charset longCodes;

    private CodeTable(int[] points, @Nullable Charset longCodes) {
        this.points = points;
        this.longCodes = longCodes;
    }

    static CodeTable read(String name, MySqlLink link) throws SQLException {
        int longest = link.query(
                        "SELECT MAXLEN FROM information_schema.CHARACTER_SETS WHERE CHARACTER_SET_NAME = ?",
                        row -> row.getInt(1),
                        name)
                .get(0);
        int[] points = new int[longest == 1 ? 1 << 8 : 1 << 17];
        Arrays.fill(points, -1);
        JdbcLink.RowReader<Integer> keep = row -> points[Math.min(row.getInt(1), 1 << 16 | (row.getInt(1) & 0xffff))] =
                Objects.requireNonNullElse(row.getString(2), "")
                        .codePoints()
                        .findFirst()
                        .orElse(-1);
        String query = QUERY.formatted(MySqlLink.quote(name));
        link.query(query, keep, 0, longest == 1 ? 1 : 256);
        if (longest == 3) {
            link.query(query, keep, THIRD_PLANE << 16, 256);
        }
        return new CodeTable(points, name.equals("gb18030") ? Charset.forName("GB18030") : null);
    }

    @Override
    public String decode(byte[] bytes) {
        StringBuilder text = new StringBuilder(bytes.length);
        int at = 0;
        while (at < bytes.length) {
            int first = bytes[at] & 0xff;
            int left = points.length > 1 << 8 && first >= 0x80 ? bytes.length - at : 1;
            if (left >= 3 && first == THIRD_PLANE && points[1 << 16 | pair(bytes, at + 1)] >= 0) {
                text.appendCodePoint(points[1 << 16 | pair(bytes, at + 1)]);
                at += 3;
            } else if (left >= 2 && points[pair(bytes, at)] >= 0) {
                text.appendCodePoint(points[pair(bytes, at)]);
                at += 2;
            } else if (left >= 4 && longCodes != null) {
                text.append(new String(bytes, at, 4, longCodes).replace('\uFFFD', '?'));
                at += 4;
            } else {
                text.appendCodePoint(points[first] >= 0 ? points[first] : '?');
                at++;
            }
        }
        return text.toString();
    }

    private static int pair(byte[] bytes, int at) {
        return (bytes[at] & 0xff) << 8 | (bytes[at + 1] & 0xff);
    }
}
