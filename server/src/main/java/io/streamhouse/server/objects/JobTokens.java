package io.streamhouse.server.objects;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.service.store.Image;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** A token for each object's job. It is stored nowhere, and ends with the object or the process. */
public final class JobTokens {
    private static final String ALGORITHM = "HmacSHA256";
    private static final int SECRET_BYTES = 32;
    private static final Pattern FORM = Pattern.compile("job-(\\d{1,18})-\\p{XDigit}+");

    private final byte[] secret = new byte[SECRET_BYTES];
    private final Supplier<Image> catalog;

    public JobTokens(Supplier<Image> catalog) {
        this.catalog = catalog;
        new SecureRandom().nextBytes(secret);
    }

    String of(ContinuousObject object) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(new SecretKeySpec(secret, ALGORITHM));
            String start = "job-" + object.id() + "-";
            return start + HexFormat.of().formatHex(mac.doFinal(start.getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    public Optional<Principal> principal(String token) {
        Matcher form = FORM.matcher(token);
        return form.matches()
                ? Optional.ofNullable(catalog.get().objects().get(Long.parseLong(form.group(1))))
                        .filter(object -> MessageDigest.isEqual(of(object).getBytes(UTF_8), token.getBytes(UTF_8)))
                        .map(ContinuousObject::principal)
                : Optional.empty();
    }
}
