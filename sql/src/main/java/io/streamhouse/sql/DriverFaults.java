package io.streamhouse.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.duckdb.DuckDBArray;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBResultSet;
import org.duckdb.DuckDBStruct;

/** Ways around the faults of DuckDB's JDBC driver 1.5. */
final class DriverFaults {
    private static final Field CONNECTION_HANDLE;
    private static final Method INTERRUPT;
    private static final Field RESULT_HANDLE;
    private static final Method DESCRIBE;
    private static final Field STRUCT_VECTORS;
    private static final Field STRUCT_ROW;
    private static final Constructor<DuckDBArray> SLICE;

    static {
        try {
            CONNECTION_HANDLE = open(DuckDBConnection.class.getDeclaredField("connRef"));
            Class<?> natives = Class.forName("org.duckdb.DuckDBNative");
            INTERRUPT = open(natives.getDeclaredMethod("duckdb_jdbc_interrupt", ByteBuffer.class));
            RESULT_HANDLE = open(DuckDBResultSet.class.getDeclaredField("resultRef"));
            DESCRIBE = open(natives.getDeclaredMethod("duckdb_jdbc_query_result_meta", ByteBuffer.class));
            STRUCT_VECTORS = open(DuckDBStruct.class.getDeclaredField("values"));
            STRUCT_ROW = open(DuckDBStruct.class.getDeclaredField("offset"));
            SLICE = open(DuckDBArray.class.getDeclaredConstructor(
                    STRUCT_VECTORS.getType().getComponentType(), int.class, int.class));
        } catch (ReflectiveOperationException e) {
            throw changed(e);
        }
    }

    private DriverFaults() {}

    /** {@code Statement.cancel} does nothing once rows have begun to stream. The connection must be open. */
    static void interrupt(DuckDBConnection connection) {
        try {
            INTERRUPT.invoke(null, CONNECTION_HANDLE.get(connection));
        } catch (ReflectiveOperationException e) {
            throw changed(e);
        }
    }

    /** A streamed result that fails just ends, with no error. The only trace is that it can no longer be described. */
    static boolean streamEndedWell(ResultSet ended) {
        try {
            return DESCRIBE.invoke(null, RESULT_HANDLE.get(ended)) != null;
        } catch (InvocationTargetException e) {
            return false;
        } catch (IllegalAccessException e) {
            throw changed(e);
        }
    }

    /** If it failed on another thread while its rows were being read, the next fetch says only this. */
    static boolean hidesItsCause(SQLException ofFetch) {
        return String.valueOf(ofFetch.getMessage()).endsWith("Invalid result set");
    }

    /**
     * A struct gives its timestamps in the JVM's zone and calendar, which changes some. As an array of one element, a
     * field can be read exactly.
     */
    static Array field(DuckDBStruct struct, int index) {
        try {
            return SLICE.newInstance(((Object[]) STRUCT_VECTORS.get(struct))[index], STRUCT_ROW.getInt(struct), 1);
        } catch (ReflectiveOperationException e) {
            throw changed(e);
        }
    }

    /**
     * The driver unpacks its 60 MB library into a temporary file, which a killed process leaves behind. On Linux the
     * file can be found, and deleted as soon as it is loaded.
     */
    static void deleteUnpackedLibrary() throws IOException {
        Path maps = Path.of("/proc/self/maps");
        if (Files.isReadable(maps)) {
            Matcher library = Pattern.compile(" (/.*/libduckdb_java\\d+\\.so)$", Pattern.MULTILINE)
                    .matcher(new String(Files.readAllBytes(maps), UTF_8));
            if (library.find()) {
                Files.deleteIfExists(Path.of(library.group(1)));
            }
        }
    }

    private static <T extends AccessibleObject> T open(T member) {
        member.setAccessible(true);
        return member;
    }

    private static LinkageError changed(ReflectiveOperationException cause) {
        return new LinkageError("DuckDB's driver is not the version that this was written for", cause);
    }
}
