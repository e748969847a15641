package io.streamhouse.server.load;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A file in an encoding that all of it has been checked against. */
record TextFile(Path path, Charset charset) {
    private static final Charset WESTERN = Charset.forName("windows-1252");
    private static final char BYTE_ORDER_MARK = 0xFEFF;
    private static final int BUFFER = 1 << 16;
    private static final String NAME_IT =
            "Name it, as in --encoding windows-1252, windows-1250, windows-1251, macroman, gbk or shift_jis, or save the file as UTF-8.";

    /** What other encodings look like as Windows-1252: runs of accents, signs inside words, capitals after small letters. */
    private static final Pattern NOT_WESTERN =
            Pattern.compile("[^\\x00-\\x7F\\u00A0]{4}|[\\u00C0-\\u00FF]{3}|[a-z][\\p{Lu}&&[^A-Z]]"
                    + "|\\p{L}[^\\x00-\\x7F\\p{L}\\u00A0\\u00AD\\u00B0\\u00B4\\u00B7\\u00D7\\u2013\\u2014\\u2019\\u2026]\\p{L}"
                    + "|[\\u0192\\u02C6\\u02DC\\u2021\\u00C2\\u00C3][^\\x00-\\x7F\\p{L}]|\\u00E2\\u20AC");

    /** An open file, past its byte-order mark. */
    record Open(Reader reader, FileChannel channel) {
        double fraction() {
            try {
                return (double) channel.position() / Math.max(1, channel.size());
            } catch (IOException closed) {
                return 1;
            }
        }
    }

    static TextFile of(Path path, byte[] head, @Nullable Charset given, Consumer<String> notes) throws IOException {
        Charset known = given != null && !given.name().equals("UTF-16") ? given : marked(head);
        TextFile file = new TextFile(path, known != null ? known : given != null ? given : UTF_8);
        long line = file.firstFault(null);
        if (line == 0) {
            return file;
        }
        if (known != null || given != null) {
            throw Refusals.invalid(
                    "Line " + line + " is not " + file.charset + " text",
                    "The file is damaged, or in another encoding. " + NAME_IT);
        }
        TextFile western = new TextFile(path, WESTERN);
        if (western.firstFault(NOT_WESTERN) != 0) {
            throw Refusals.ambiguous(
                    "Line " + line + " is not UTF-8, and the file does not show which encoding it has", NAME_IT);
        }
        notes.accept("Line " + line + " is not UTF-8, so the file was read as Windows-1252; --encoding names another.");
        return western;
    }

    Open open() throws IOException {
        FileChannel channel = FileChannel.open(path);
        BufferedReader reader = new BufferedReader(Channels.newReader(channel, charset.newDecoder(), BUFFER), BUFFER);
        reader.mark(1);
        if (reader.read() != BYTE_ORDER_MARK) {
            reader.reset();
        }
        return new Open(reader, channel);
    }

    /** By its byte-order mark, or by the zero bytes that wide encodings give to ASCII. */
    private static @Nullable Charset marked(byte[] head) {
        String start = HexFormat.of().formatHex(head, 0, Math.min(4, head.length));
        if (start.startsWith("efbbbf")) {
            return UTF_8;
        }
        if (start.equals("fffe0000") || start.equals("0000feff")) {
            return Charset.forName("UTF-32");
        }
        if (start.matches("fffe.*|..00..00")) {
            return UTF_16LE;
        }
        return start.matches("feff.*|00..00..") ? UTF_16BE : null;
    }

    /** The first line that cannot be decoded or that the pattern finds fault with, or 0. */
    private long firstFault(@Nullable Pattern unlikely) throws IOException {
        CharsetDecoder decoder = charset.newDecoder();
        ByteBuffer bytes = ByteBuffer.allocate(BUFFER);
        CharBuffer text = CharBuffer.allocate(2 * BUFFER);
        long line = 1;
        char last = 0;
        try (FileChannel channel = FileChannel.open(path)) {
            for (boolean ended = false; !ended; bytes.compact()) {
                ended = channel.read(bytes) < 0;
                CoderResult result = decoder.decode(bytes.flip(), text.clear(), ended);
                text.flip();
                for (int index = 0; index < text.limit(); index++) {
                    char each = text.get(index);
                    line += each == '\r' || (each == '\n' && last != '\r') ? 1 : 0;
                    last = each;
                    if (each > 0x7F
                            && unlikely != null
                            && unlikely.matcher(
                                            text.subSequence(Math.max(0, index - 1), Math.min(text.limit(), index + 4)))
                                    .find()) {
                        return line;
                    }
                }
                if (result.isError()) {
                    return line;
                }
            }
        }
        return 0;
    }
}
