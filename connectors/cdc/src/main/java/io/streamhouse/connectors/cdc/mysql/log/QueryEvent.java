package io.streamhouse.connectors.cdc.mysql.log;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

/** Reads a logged statement, and the session's settings that say how its text is to be read. */
final class QueryEvent {
    private static final long NO_BACKSLASH_ESCAPES = 1L << 20;

    private static final int FLAGS = 0;
    private static final int SQL_MODE = 1;
    private static final int AUTO_INCREMENT = 3;
    private static final int CHARACTER_SET = 4;
    private static final int CATALOG = 6;

    private QueryEvent() {}

    static LogMessage.Query decode(Bytes body) {
        int databaseLength = body.skip(8).next();
        Bytes settings = new Bytes(body.take((int) body.skip(2).little(2)));
        long mode = 0;
        long collation = 0;
        // These come first, in this order, and the character set is always among them.
        while (collation == 0 && settings.remaining() > 0) {
            switch (settings.next()) {
                case FLAGS, AUTO_INCREMENT -> settings.skip(4);
                case SQL_MODE -> mode = settings.little(8);
                case CATALOG -> settings.skip(settings.next());
                case CHARACTER_SET -> collation = settings.little(2);
                default -> settings.skip(settings.remaining());
            }
        }
        String database = body.text(databaseLength);
        String sql = new String(body.skip(1).take(body.remaining()), isUtf8(collation) ? UTF_8 : US_ASCII);
        return new LogMessage.Query(database, sql, sql.indexOf('\uFFFD') < 0, (mode & NO_BACKSLASH_ESCAPES) == 0);
    }

    /** By the fixed ids of the collations of utf8mb3 and utf8mb4. */
    private static boolean isUtf8(long id) {
        return id == 33
                || id == 45
                || id == 46
                || id == 76
                || id == 83
                || (id >= 192 && id <= 247)
                || (id >= 255 && id <= 323);
    }
}
