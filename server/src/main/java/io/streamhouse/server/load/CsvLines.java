package io.streamhouse.server.load;

import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.reader.RecordType;
import io.streamhouse.catalog.StreamhouseException;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Splits delimited text into fields, with no idea of a header. */
final class CsvLines implements Closeable {
    /** The parser must have a quote character. This one is not a character of Unicode. */
    static final char NO_QUOTE = 0xFFFF;

    /** Spreadsheets pad rows with empty fields, up to this many. */
    private static final int MAX_FIELDS = 16_384;

    /** A record. Fields without quotes are trimmed, and null if that leaves nothing. */
    record Line(long number, List<@Nullable String> fields, int filled, int leadingQuoted) {
        List<String> values() {
            return fields.stream()
                    .filter(field -> field != null && !field.isEmpty())
                    .toList();
        }
    }

    private final TextFile.Open file;
    private final Handler handler = new Handler();
    private final Iterator<Line> lines;

    CsvLines(TextFile text, char delimiter, boolean plainQuotes) throws IOException {
        file = text.open();
        lines = CsvReader.builder()
                .fieldSeparator(delimiter)
                .quoteCharacter(plainQuotes ? NO_QUOTE : '"')
                .trimWhitespacesAroundQuotes(true)
                .allowUnclosedQuote(false)
                .skipEmptyLines(false)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                .maxBufferSize(Records.MAX_ROW_CHARACTERS)
                .build(handler, file.reader())
                .iterator();
    }

    @Nullable
    Line next() {
        try {
            return lines.hasNext() ? lines.next() : null;
        } catch (CsvParseException | StreamhouseException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            if (cause instanceof StreamhouseException known) {
                throw known;
            }
            String message = String.valueOf(cause.getMessage());
            throw fault(
                    message.contains("after closing quote")
                            ? "has text after its closing quote"
                            : message.contains("Unclosed")
                                    ? "opens a quote that is never closed"
                                    : "is too long, or opens a quote that is never closed");
        }
    }

    double fraction() {
        return file.fraction();
    }

    @Override
    public void close() throws IOException {
        file.reader().close();
    }

    private StreamhouseException fault(String problem) {
        return Refusals.invalid(
                "Line " + handler.number + ", field " + (handler.fields.size() + 1) + " " + problem,
                "Inside quotes, a quote is written twice. If quotes are ordinary characters in this file, add --no-quotes. A row may have "
                        + (Records.MAX_ROW_CHARACTERS >> 20) + " million characters.");
    }

    private final class Handler extends CsvCallbackHandler<Line> {
        private List<@Nullable String> fields = new ArrayList<>();
        private long number;
        private int filled;
        private int characters;
        private int leadingQuoted;

        @Override
        protected void beginRecord(long startingLineNumber) {
            fields = new ArrayList<>(fields.size());
            number = startingLineNumber;
            filled = 0;
            characters = 0;
            leadingQuoted = 0;
        }

        @Override
        protected void addField(char[] buffer, int offset, int length, boolean quoted) {
            characters += length;
            if (characters > Records.MAX_ROW_CHARACTERS) {
                throw fault("makes its row too long");
            }
            if (fields.size() == MAX_FIELDS) {
                throw Records.tooManyColumns("Line " + number);
            }
            String text = new String(buffer, offset, length);
            text = quoted ? text : text.strip();
            // Exports write ="007" so that a spreadsheet keeps the zeros.
            if (text.startsWith("=\"") && text.matches("=\"[\\w .+-]+\"")) {
                text = text.substring(2, text.length() - 1);
            }
            leadingQuoted += quoted && leadingQuoted == fields.size() ? 1 : 0;
            fields.add(quoted || !text.isEmpty() ? text : null);
            filled += text.isEmpty() ? 0 : 1;
        }

        @Override
        protected RecordType getRecordType() {
            return RecordType.DATA;
        }

        @Override
        protected int getFieldCount() {
            return fields.size();
        }

        @Override
        protected void setComment(char[] buffer, int offset, int length) {
            throw new IllegalStateException("comments are turned off");
        }

        @Override
        protected void setEmpty() {
            // An empty line is a record without fields.
        }

        @Override
        protected Line buildRecord() {
            return new Line(number, fields, filled, leadingQuoted);
        }
    }
}
