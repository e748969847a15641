package io.streamhouse.server.reflexes;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.Durations;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.connectors.cdc.SecretReferences;
import io.streamhouse.connectors.cdc.egress.Resolver;
import io.streamhouse.server.http.JsonValues;
import io.streamhouse.sql.Result;
import java.net.URI;
import java.net.UnknownHostException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Posts each firing until the receiver has taken it, always with the same idempotency key. */
final class WebhookDelivery implements Delivery {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final Duration FIRST_PAUSE = Duration.ofMillis(500);
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);
    private static final Duration LONGEST_PAUSE_ASKED = Duration.ofMinutes(15);
    private static final Duration PATIENCE = Duration.ofDays(1);

    /** After this the feed has its turn. */
    private static final Duration TURN = Duration.ofSeconds(1);

    private static final int MOST_IN_A_TURN = 500;

    /** These refuse the one firing, which must then not hold up the rest. */
    private static final Set<Integer> FINAL = Set.of(400, 413, 415, 422);

    /** A redirect could lead off the allow-list. */
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .followRedirects(HttpClient.Redirect.NEVER)
            .connectTimeout(TIMEOUT)
            .build();

    private record Failure(String words, boolean isFinal, Duration pauseAsked) {}

    private final Reflex reflex;
    private final String url;
    private final Webhooks allowed;
    private final InstantSource clock;
    private Instant notBefore = Instant.EPOCH;
    private int failures;
    private @Nullable String error;

    WebhookDelivery(Reflex reflex, String url, Webhooks allowed, InstantSource clock) {
        this.reflex = reflex;
        this.url = url;
        this.allowed = allowed;
        this.clock = clock;
    }

    /** Done for each call, since the list may have changed at a restart, and a file with the URL at any time. */
    static URI resolve(String url, Webhooks allowed) throws UnknownHostException {
        return allowed.require(SecretReferences.resolve(url.strip(), System::getenv), Resolver.SYSTEM);
    }

    @Override
    public long deliver(ReflexStore store) throws InterruptedException {
        Instant end = clock.instant().plus(TURN);
        for (Firing firing : clock.instant().isBefore(notBefore) ? List.<Firing>of() : store.firings(MOST_IN_A_TURN)) {
            Failure failure = post(firing);
            Instant now = clock.instant();
            if (failure == null) {
                store.settle(firing.number(), ReflexStore.DELIVERED);
                error = null;
            } else if (failure.isFinal() || time(firing).plus(PATIENCE).isBefore(now)) {
                store.settle(firing.number(), ReflexStore.GIVEN_UP);
                error = failure.words() + ". Firing " + firing.id(reflex) + " has been given up.";
            } else {
                Duration pause = FIRST_PAUSE.multipliedBy(1L << Math.min(failures++, Byte.SIZE));
                notBefore = now.plus(
                        Collections.max(List.of(Collections.min(List.of(pause, LONGEST_PAUSE)), failure.pauseAsked())));
                error = failure.words() + ". It is tried again.";
                break;
            }
            failures = 0;
            if (now.isAfter(end)) {
                break;
            }
        }
        return Math.max(0, Duration.between(clock.instant(), notBefore).toMillis());
    }

    @Override
    public @Nullable String error() {
        return error;
    }

    private @Nullable Failure post(Firing firing) throws InterruptedException {
        URI target;
        try {
            target = resolve(url, allowed);
        } catch (UnknownHostException e) {
            return new Failure("The webhook's host is not known", false, Duration.ZERO);
        }
        HttpRequest.Builder request = HttpRequest.newBuilder(target)
                .header("Content-Type", "application/json")
                .header("User-Agent", "Streamhouse")
                .header("Idempotency-Key", firing.id(reflex))
                .POST(HttpRequest.BodyPublishers.ofString(body(firing)));
        if (target.getUserInfo() != null) {
            request.header(
                    "Authorization",
                    "Basic "
                            + Base64.getEncoder()
                                    .encodeToString(target.getUserInfo().getBytes(UTF_8)));
        }
        String webhook = "The webhook at " + target.getHost() + (target.getPort() < 0 ? "" : ":" + target.getPort());
        // A request's own timeout would end with the headers.
        CompletableFuture<HttpResponse<Void>> answer =
                HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.discarding());
        try {
            HttpResponse<Void> response = answer.get(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
            int status = response.statusCode();
            return status / 100 == 2
                    ? null
                    : new Failure(webhook + " answered " + status, FINAL.contains(status), pauseAsked(response));
        } catch (TimeoutException e) {
            return new Failure(webhook + " did not answer within " + Durations.format(TIMEOUT), false, Duration.ZERO);
        } catch (ExecutionException e) {
            // Its message may quote the URL or the answer.
            String kind = Objects.requireNonNullElse(e.getCause(), e).getClass().getSimpleName();
            return new Failure(webhook + " could not be reached (" + kind + ")", false, Duration.ZERO);
        } finally {
            answer.cancel(true);
        }
    }

    private static Duration pauseAsked(HttpResponse<Void> response) {
        return response.headers()
                .firstValue("Retry-After")
                .filter(seconds -> seconds.matches("\\d{1,9}"))
                .map(seconds -> Duration.ofSeconds(Math.min(Long.parseLong(seconds), LONGEST_PAUSE_ASKED.toSeconds())))
                .orElse(Duration.ZERO);
    }

    private String body(Firing firing) {
        Map<String, Object> body = new LinkedHashMap<>();
        body.put("id", firing.id(reflex));
        body.put("reflex", reflex.name());
        body.put("table", reflex.table().toString());
        body.put("fired_at", time(firing).toString());
        body.put("key", members(firing, reflex.partition()));
        body.put(
                "row",
                members(
                        firing,
                        IntStream.range(0, reflex.columns().size()).boxed().toList()));
        return JsonValues.text(body);
    }

    private Map<String, @Nullable Object> members(Firing firing, List<Integer> indexes) {
        Map<String, @Nullable Object> members = new LinkedHashMap<>();
        for (int index : indexes) {
            Column column = reflex.columns().get(index);
            members.put(column.name(), Result.present(column.type(), firing.row()[index]));
        }
        return members;
    }

    private static Instant time(Firing firing) {
        return Instant.EPOCH.plus(firing.micros(), ChronoUnit.MICROS);
    }
}
