package io.streamhouse.server.objects;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.service.store.Image;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** A token for each object's job. It is stored nowhere, and ends with the object or the secret. */
public final class JobTokens {
    private static final String ALGORITHM = "HmacSHA256";

    private static final Pattern FORM = Pattern.compile("job-(\\d{1,18})-\\p{XDigit}+");

    private final byte[] secret;
    private final Map<Principal, String> planners = new ConcurrentHashMap<>();
    private final Supplier<Image> catalog;

    public JobTokens(Supplier<Image> catalog, String secret) {
        this.catalog = catalog;
        this.secret = secret.getBytes(UTF_8);
    }

    String of(ContinuousObject object) {
        return signed("job-" + object.id() + "-");
    }

    /** For the planner, which asks the catalog over HTTP in a user's name. */
    String of(Principal principal) {
        return planners.computeIfAbsent(principal, any -> signed("plan-" + UUID.randomUUID() + "-"));
    }

    private String signed(String start) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(new SecretKeySpec(secret, ALGORITHM));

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
                : planners.entrySet().stream()
                        .filter(each -> MessageDigest.isEqual(each.getValue().getBytes(UTF_8), token.getBytes(UTF_8)))
                        .map(Map.Entry::getKey)
                        .findAny();
    }
}
