package io.streamhouse.server.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.syntax.Script;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads a script as editors save one: UTF-8 or UTF-16, with or without a byte order mark. */
public final class ScriptText {
    private static final int LARGEST_BYTES = 64 << 20;
    private static final String BYTE_ORDER_MARK = Character.toString(0xFEFF);

    private ScriptText() {}

    public static String read(Path file) {
        try (InputStream input = Files.newInputStream(file)) {
            return read(input, file.toString());
        } catch (IOException e) {
            String name = Script.mayHoldSecret(file.toString().replace(":/", "://")) ? "the file" : file.toString();
            String cause = !Files.exists(file)
                    ? "there is no such file"
                    : Files.isDirectory(file) ? "it is a directory" : "check its permissions";
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "Could not read " + name + ": " + cause,
                    "Give -f a file of SQL statements, or -e the statements themselves.",
                    e);
        }
    }

    public static String read(InputStream input, String name) throws IOException {
        byte[] bytes = input.readNBytes(LARGEST_BYTES + 1);
        if (bytes.length > LARGEST_BYTES) {
            throw new StreamhouseException(
                    ErrorCode.REQUEST_TOO_LARGE,
                    name + " is larger than " + (LARGEST_BYTES >> 20) + " MiB",
                    "Split it into smaller scripts.");
        }
        try {
            String text =
                    charset(bytes).newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            if (text.indexOf(0) >= 0) {
                throw notText(name);
            }
            return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
        } catch (CharacterCodingException e) {
            throw notText(name);
        }
    }

    private static Charset charset(byte[] bytes) {
        if (bytes.length < 2) {
            return UTF_8;
        }
        if ((bytes[0] == (byte) 0xFF && bytes[1] == (byte) 0xFE) || bytes[1] == 0) {
            return StandardCharsets.UTF_16LE;
        }
        return (bytes[0] == (byte) 0xFE && bytes[1] == (byte) 0xFF) || bytes[0] == 0
                ? StandardCharsets.UTF_16BE
                : UTF_8;
    }

    private static StreamhouseException notText(String name) {
        return new StreamhouseException(
                ErrorCode.INVALID_REQUEST,
                name + " is not UTF-8 or UTF-16 text",
                "Save it as UTF-8. Nothing in it was run.");
    }
}
