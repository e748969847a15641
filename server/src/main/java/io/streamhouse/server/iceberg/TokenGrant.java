package io.streamhouse.server.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.server.http.Exchange;
import java.io.IOException;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.rest.auth.OAuth2Util;
import org.apache.iceberg.rest.responses.OAuthTokenResponse;

/** OAuth2's token endpoint. The client's secret is a Streamhouse token, and is also the access token that it gets. */
final class TokenGrant {
    private static final String ACCESS_TOKEN = "urn:ietf:params:oauth:token-type:access_token";
    private static final String EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange";
    private static final String BASIC = "Basic ";

    private TokenGrant() {}

    static void answer(Exchange exchange, Function<String, Optional<Principal>> authenticator) throws IOException {
        exchange.setHeader("Cache-Control", "no-store");
        Map<String, String> form = exchange.form();
        String grant = form.getOrDefault("grant_type", "");
        if (!grant.equals("client_credentials") && !grant.equals(EXCHANGE)) {
            refuse(
                    exchange,
                    400,
                    grant.isEmpty() ? "invalid_request" : "unsupported_grant_type",
                    "Send grant_type=client_credentials.");
            return;
        }
        String token =
                form.getOrDefault(grant.equals(EXCHANGE) ? "subject_token" : "client_secret", basicPassword(exchange));
        if (authenticator.apply(token).isEmpty()) {
            refuse(exchange, 401, "invalid_client", "The client's secret must be a Streamhouse token.");
            return;
        }
        exchange.sendJson(
                200,
                OAuth2Util.tokenResponseToJson(OAuthTokenResponse.builder()
                        .withToken(token)
                        .withTokenType("bearer")
                        .withIssuedTokenType(ACCESS_TOKEN)
                        .build()));
    }

    private static String basicPassword(Exchange exchange) {
        String header = exchange.header("Authorization");
        if (header == null || !header.regionMatches(true, 0, BASIC, 0, BASIC.length())) {
            return "";
        }
        try {
            String pair = new String(
                    Base64.getDecoder().decode(header.substring(BASIC.length()).strip()), UTF_8);
            return pair.substring(pair.indexOf(':') + 1);
        } catch (IllegalArgumentException notBase64) {
            return "";
        }
    }

    private static void refuse(Exchange exchange, int status, String error, String description) throws IOException {
        exchange.sendJson(status, Json.write(Map.of("error", error, "error_description", description)));
    }
}
