package io.streamhouse.catalog.service.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Optional;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** Encrypts text with the catalog's key, by AES-256 in GCM. Safe to share between threads. */
public final class Seal {
    private static final String PREFIX = "sealed1:";
    private static final int KEY_BYTES = 32;
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BITS = 128;

    private final SecureRandom random = new SecureRandom();
    private final Path file;
    private byte @Nullable [] key;

    /** The file holds the key in hexadecimal. It is made when the first text is sealed. */
    public Seal(Path file) {
        this.file = file;
    }

    static boolean isSealed(String document) {
        return document.startsWith(PREFIX);
    }

    String seal(String document) {
        return PREFIX + Base64.getEncoder().encodeToString(seal(document.getBytes(UTF_8)));
    }

    /** A document that is not sealed is given as it is. */
    String open(String document) {
        if (!isSealed(document)) {
            return document;
        }
        return new String(
                open(Base64.getDecoder().decode(document.substring(PREFIX.length())))
                        .orElseThrow(() -> unusable("is not the one that the catalog was encrypted with", null)),
                UTF_8);
    }

    /** The nonce, then the encrypted bytes with their tag. */
    public byte[] seal(byte[] plain) {
        byte[] nonce = new byte[NONCE_BYTES];
        random.nextBytes(nonce);
        try {
            byte[] sealed = cipher(Cipher.ENCRYPT_MODE, key(true), nonce).doFinal(plain);
            return ByteBuffer.allocate(NONCE_BYTES + sealed.length)
                    .put(nonce)
                    .put(sealed)
                    .array();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Empty unless this key sealed exactly those bytes. */
    public Optional<byte[]> open(byte[] sealed) {
        if (sealed.length < NONCE_BYTES + TAG_BITS / Byte.SIZE) {
            return Optional.empty();
        }
        try {
            return Optional.of(cipher(Cipher.DECRYPT_MODE, key(false), Arrays.copyOf(sealed, NONCE_BYTES))
                    .doFinal(sealed, NONCE_BYTES, sealed.length - NONCE_BYTES));
        } catch (GeneralSecurityException e) {
            return Optional.empty();
        }
    }

    /** A stand-in for the bytes that is always the same, and that tells nothing of them to whoever lacks the key. */
    public byte[] disguise(byte[] plain) {
        return sign("HmacSHA256", plain);
    }

    /** A secret that every holder of the key comes to. Its hash is another than that of a disguise, which users may see. */
    public byte[] derive(String purpose) {
        return Arrays.copyOf(sign("HmacSHA512", purpose.getBytes(UTF_8)), KEY_BYTES);
    }

    private byte[] sign(String algorithm, byte[] plain) {
        try {
            Mac mac = Mac.getInstance(algorithm);
            mac.init(new SecretKeySpec(key(true), mac.getAlgorithm()));
            return mac.doFinal(plain);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Cipher cipher(int mode, byte[] key, byte[] nonce) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(mode, new SecretKeySpec(key, "AES"), new GCMParameterSpec(TAG_BITS, nonce));
        return cipher;
    }

    private synchronized byte[] key(boolean mayCreate) {
        if (key == null) {
            try {
                if (mayCreate && !Files.exists(file)) {
                    create();
                }
                String text = Files.readString(file).strip();
                if (!text.matches("\\p{XDigit}{" + 2 * KEY_BYTES + "}")) {
                    throw unusable("is not " + 2 * KEY_BYTES + " hexadecimal digits", null);
                }
                key = HexFormat.of().parseHex(text);
            } catch (IOException e) {
                throw unusable("cannot be used (" + e.getClass().getSimpleName() + ")", e);
            }
        }
        return key;
    }

    /** It is on disk, under its name, before anything that needs it is. */
    private void create() throws IOException {
        byte[] made = new byte[KEY_BYTES];
        random.nextBytes(made);
        Path folder = requireNonNull(file.toAbsolutePath().getParent());
        Path next = Files.createTempFile(folder, "key", ".next");
        Files.writeString(
                next, HexFormat.of().formatHex(made) + "\n", StandardOpenOption.WRITE, StandardOpenOption.SYNC);
        Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
        try (FileChannel entries = FileChannel.open(folder)) {
            entries.force(true);
        }
    }

    private StreamhouseException unusable(String why, @Nullable Throwable cause) {
        return new StreamhouseException(
                ErrorCode.INVALID_OPTION,
                "The secret key in " + file + " " + why,
                "Restore the key that was used with this catalog, or point secret_key_file at it.",
                cause);
    }
}
