package io.streamhouse.sql;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.syntax.Statement;
import io.streamhouse.sql.temporal.KeptCheck;
import io.streamhouse.storage.hot.LogLostException;
import java.io.IOException;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Words every failure of a query for its user: one line, with no path, no name of ours and no secret. */
final class Failures {
    private static final Logger LOG = LoggerFactory.getLogger(Failures.class);
    private static final int LONGEST_MESSAGE = 400;
    private static final String CHECK_QUERY = "Check the query. Queries are in DuckDB's dialect of SQL.";
    private static final Pattern PLAIN_ERROR = Pattern.compile("([A-Z][A-Za-z ]*) Error: (.*)", Pattern.DOTALL);
    private static final Pattern CUT_SHORT = Pattern.compile(
            "\\{\"exception_type\":\"([^\"]*)\",\"exception_message\":\"(.*?)(?:(?<!\\\\)\"|$)", Pattern.DOTALL);
    private static final Pattern NO_COLUMN = Pattern.compile(
            "Referenced (column|table) .* not found|does not have a column named|Column .* (does not exist|not found)");
    private static final Pattern ABOUT_A_FILE = Pattern.compile("/\\S*\\.parquet|TProtocolException|[Ff]ile ['\"]/");
    private static final Pattern TEXT_ARGUMENT =
            Pattern.compile("^No function matches .*VARCHAR|^Cannot compare .*VARCHAR");
    private static final Set<String> VALUE_ERRORS = Set.of("Conversion", "Out of Range", "Invalid Input");

    private Failures() {}

    /** DuckDB's kind of error, and its message. */
    private record Report(String kind, String message) {
        static Report of(SQLException failure) {
            String text = String.valueOf(failure.getMessage());
            int json = text.indexOf("{\"exception_type\"");
            if (json >= 0) {
                try {
                    JsonNode error = Json.MAPPER.readTree(text.substring(json));
                    return new Report(
                            error.path("exception_type").asText(),
                            error.path("exception_message").asText());
                } catch (JsonProcessingException e) {
                    // The driver garbles a character beyond 16 bits, and drops the end of the text for each one.
                    Matcher start = CUT_SHORT.matcher(text).region(json, text.length());
                    return start.lookingAt()
                            ? new Report(start.group(1), start.group(2))
                            : new Report("INTERNAL", text);
                }
            }
            Matcher plain = PLAIN_ERROR.matcher(text);
            return text.contains("Out of Memory")
                            || text.contains("could not allocate")
                            || text.contains("failed to offload")
                    ? new Report("Out of Memory", text)
                    : new Report(plain.matches() && plain.group(1).equals("IO") ? "IO" : "INTERNAL", text);
        }
    }

    static StreamhouseException of(Throwable failure, SqlLimits limits) {
        if (failure instanceof StreamhouseException known) {
            return known;
        }
        if (failure instanceof SQLException refused) {
            return ofDuckDb(refused, limits);
        }
        if (failure instanceof StackOverflowError) {
            return tooDeep();
        }
        if (failure instanceof OutOfMemoryError) {
            return new StreamhouseException(
                    ErrorCode.MEMORY_LIMIT_EXCEEDED,
                    "The values in the result are too large for the server's memory",
                    "Select fewer or smaller values.");
        }
        return failure instanceof DateTimeException ? endOfDay() : unreadable(failure);
    }

    private static StreamhouseException endOfDay() {
        return new StreamhouseException(
                ErrorCode.NOT_SUPPORTED,
                "A time of 24:00:00 cannot be returned inside a list or a struct, or with a zone",
                "Cast the value to VARCHAR.");
    }

    static StreamhouseException unreadable(Throwable failure) {
        LOG.warn("Could not read a table", failure);
        return new StreamhouseException(
                ErrorCode.UNAVAILABLE,
                failure instanceof LogLostException
                        ? "The hot tier no longer holds the changes that this query needs"
                        : "A table's storage could not be read",
                "Run the query again. If it still fails, see the server's log.",
                failure);
    }

    /** Whether one of the values read, and not the query's text or the machine, caused the failure. */
    static boolean isAboutAValue(SQLException failure) {
        Report report = Report.of(failure);
        return VALUE_ERRORS.contains(report.kind())
                && KeptCheck.failure(report.message()).isEmpty();
    }

    /** Whether the query names a column that its table lacks, or that several tables have. */
    static boolean misnamesColumn(SQLException failure) {
        String message = Report.of(failure).message();
        return message.contains("does not have a column named") || message.startsWith("Ambiguous reference");
    }

    /** From the answer of {@code json_serialize_sql}. */
    static StreamhouseException ofParser(JsonNode answer, Statement.Query query) {
        String message = answer.path("error_message").asText();
        if (message.contains("expression depth") || message.contains("memory exhausted")) {
            return tooDeep();
        }
        if (!answer.path("error").asBoolean() || message.startsWith("Only SELECT")) {
            return new StreamhouseException(
                    ErrorCode.NOT_SUPPORTED,
                    "Only a query that reads is supported here",
                    "Write one SELECT. In a PIVOT, list the values: ON column IN ('a', 'b').");
        }
        if (message.contains(" at or near ") || message.contains(" at end of input")) {
            String text = query.text();
            int characters = Math.min(answer.path("position").asInt(), text.codePointCount(0, text.length()));
            return query.syntaxErrorAt(
                    message.endsWith("at end of input") ? text.length() : text.offsetByCodePoints(0, characters));
        }
        return new StreamhouseException(ErrorCode.SYNTAX_ERROR, shown(message), CHECK_QUERY);
    }

    static StreamhouseException tooDeep() {
        return new StreamhouseException(
                ErrorCode.REQUEST_TOO_LARGE,
                "The query nests expressions, subqueries or set operations too deeply",
                "Flatten it: use IN or VALUES for a long list, and WITH for subqueries.");
    }

    static StreamhouseException stopping() {
        return new StreamhouseException(
                ErrorCode.UNAVAILABLE, "The server is stopping", "Run the statement again once it is back.");
    }

    /** The first line of text that may quote the user's own, cut short, and without any URL's password. */
    static String shown(String text) {
        String line = text.lines().findFirst().orElse("").strip();
        Matcher url = Pattern.compile("://").matcher(line);
        if (url.find()) {
            line = line.substring(0, url.end()) + "...";
        }
        line = line.replaceFirst("(?i)(:[^\\s:@]{0,256}+@|password\\s{0,8}=).*", "...")
                .replaceAll("\"?streamhouse\\$\\d+\"?\\.?", "")
                .replaceAll("\\$view\\$\\d+\\.", "")
                .replaceAll("\\p{Cc}", " ");
        return line.length() > LONGEST_MESSAGE ? line.substring(0, LONGEST_MESSAGE) + "..." : line;
    }

    private static StreamhouseException ofDuckDb(SQLException failure, SqlLimits limits) {
        Report report = Report.of(failure);
        String message = report.message();
        Optional<StreamhouseException> notKept = KeptCheck.failure(message);
        if (notKept.isPresent()) {
            return notKept.get();
        }
        if (report.kind().equals("Out of Memory")) {
            return new StreamhouseException(
                    ErrorCode.MEMORY_LIMIT_EXCEEDED,
                    "The query needs more than the " + (limits.memoryBytes() >> 20) + " MiB of memory and "
                            + (limits.spillBytes() >> 20) + " MiB of scratch disk that all queries share",
                    "Read fewer rows or columns, or raise the server's limits.");
        }
        if (report.kind().equals("IO")
                || report.kind().equals("Permission")
                || ABOUT_A_FILE.matcher(message).find()) {
            return of(new IOException(failure), limits);
        }
        if (report.kind().equals("INTERNAL") && message.contains("Invalid value for NanoOfDay")) {
            return endOfDay();
        }
        if (report.kind().equals("INTERNAL") || report.kind().equals("FATAL")) {
            LOG.error("DuckDB failed: {}", shown(message));
            return new StreamhouseException(
                    ErrorCode.INTERNAL_ERROR,
                    "The query engine failed",
                    "Write the query another way. The server's log has the cause.");
        }
        if (message.contains("expression depth")) {
            return tooDeep();
        }
        if (report.kind().equals("Binder") && NO_COLUMN.matcher(message).find()) {
            String similar = message.lines()
                    .filter(line -> line.contains("Candidate "))
                    .map(line -> "Did you mean " + shown(line.substring(line.lastIndexOf(": ") + 1)) + "? ")
                    .findFirst()
                    .orElse("");
            return new StreamhouseException(
                    ErrorCode.COLUMN_NOT_FOUND,
                    shown(message).replaceFirst("!$", "").replaceFirst("^Values list", "Table"),
                    similar + "DESCRIBE lists a table's columns.");
        }
        if (report.kind().equals("Binder") && message.startsWith("Ambiguous reference")) {
            return new StreamhouseException(
                    ErrorCode.AMBIGUOUS_NAME,
                    shown(message),
                    "Give each table an alias, and name columns as alias.column.");
        }
        if (report.kind().equals("Binder")
                && TEXT_ARGUMENT.matcher(shown(message)).find()) {
            return new StreamhouseException(
                    ErrorCode.QUERY_FAILED,
                    shown(message),
                    "If that text is a number, cast it: total::DECIMAL(38, 2). sys.notices lists the columns that arrive as text.");
        }
        return report.kind().equals("Parser")
                ? new StreamhouseException(ErrorCode.SYNTAX_ERROR, shown(message), CHECK_QUERY)
                : new StreamhouseException(ErrorCode.QUERY_FAILED, shown(message), CHECK_QUERY);
    }
}
