package io.streamhouse.server.iceberg;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.server.http.Exchange;
import io.streamhouse.server.listen.Credentials;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.rest.auth.OAuth2Util;
import org.apache.iceberg.rest.responses.OAuthTokenResponse;

/** OAuth2's token endpoint. The client's secret is a Streamhouse token, and is also the access token that it gets. */
final class TokenGrant {
    private static final String ACCESS_TOKEN = "urn:ietf:params:oauth:token-type:access_token";
    private static final String EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange";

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
        String password = Credentials.basic(exchange.header("Authorization"))
                .map(Credentials.Basic::password)
                .orElse("");
        String token = form.getOrDefault(grant.equals(EXCHANGE) ? "subject_token" : "client_secret", password);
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

    private static void refuse(Exchange exchange, int status, String error, String description) throws IOException {
        exchange.sendJson(status, Json.write(Map.of("error", error, "error_description", description)));
    }
}
