package io.streamhouse.server.load;

import io.streamhouse.server.load.LoadOptions.Format;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells what kind of file it is: by the user's word, else its content, else its name. */
final class FileFormats {
    private static final int HEAD_BYTES = 1024;
    private static final Pattern JSON_START = Pattern.compile("\\s*+(?://|/\\*|\\{|\\[\\s*+(?:[{\\]]|$))");

    private FileFormats() {}

    static Records.Source recognize(Path path, LoadOptions options, Consumer<String> notes) throws IOException {
        byte[] head;
        try (InputStream input = Files.newInputStream(path)) {
            head = input.readNBytes(HEAD_BYTES);
        }
        if (head.length == 0) {
            throw Refusals.invalid("The file is empty", "Export it again.");
        }
        String magic = HexFormat.of().formatHex(head, 0, Math.min(4, head.length));
        Format format = options.format() != null ? options.format() : byName(options.fileName());
        boolean parquetMagic =
                new String(head, StandardCharsets.ISO_8859_1).matches("(?s)PAR1[\\x00-\\x08\\x0E-\\x1F].*");
        if (format == Format.PARQUET || (options.format() == null && parquetMagic)) {
            return () -> new ParquetRecords(path);
        }
        if (magic.matches("504b0304|d0cf11e0|28b52ffd|fd377a58|425a683.|25504446")) {
            throw Refusals.invalid(
                    "The file is a workbook, a document or an archive",
                    "Save the sheet as CSV, or unpack the archive. Of compressed files, only gzip is read.");
        }
        TextFile text = TextFile.of(path, head, options.encoding(), notes);
        String start = start(text);
        if (start.indexOf(0) >= 0 && start.indexOf(0) < start.indexOf('\n')) {
            throw Refusals.invalid(
                    "The file is not text or Parquet", "If it is text, name its encoding, as in --encoding utf-16le.");
        }
        if (start.startsWith("```") && options.headerLine() == null) {
            throw Refusals.invalid("Line 1 is a Markdown code fence", "Remove it, and the one at the end.");
        }
        if (format == Format.JSON
                || format == Format.JSONL
                || (format == null && JSON_START.matcher(start).lookingAt())) {
            String member = format == Format.JSONL ? null : JsonRecords.rowsMember(text);
            if (member != null) {
                notes.accept("The rows are those of the member " + Refusals.show(member)
                        + "; --format jsonl loads the whole object as one row.");
            }
            return () -> new JsonRecords(text, member);
        }
        CsvLayout layout = CsvLayout.of(text, options, format == Format.TSV, notes);
        return () -> new CsvRecords(text, layout, options);
    }

    private static @Nullable Format byName(String fileName) {
        String name = fileName.toLowerCase(Locale.ROOT).replaceFirst("\\.gz$", "");
        return switch (name.substring(name.lastIndexOf('.') + 1)) {
            case "csv" -> Format.CSV;
            case "tsv", "tab" -> Format.TSV;
            case "json" -> Format.JSON;
            case "jsonl", "ndjson" -> Format.JSONL;
            case "parquet" -> Format.PARQUET;
            default -> null;
        };
    }

    private static String start(TextFile text) throws IOException {
        try (Reader reader = text.open().reader()) {
            char[] start = new char[HEAD_BYTES];
            return new String(start, 0, Math.max(0, reader.read(start)));
        }
    }
}
