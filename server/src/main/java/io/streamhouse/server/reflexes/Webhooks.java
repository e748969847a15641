package io.streamhouse.server.reflexes;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.connectors.cdc.egress.AllowedHosts;
import io.streamhouse.connectors.cdc.egress.Resolver;
import java.io.Serializable;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.util.Locale;

/** Where webhooks may go, whoever made them. No error shows more of a URL than the host and the port. */
public record Webhooks(AllowedHosts allowed) implements Serializable {
    public static final String KEY = "webhook.allow";

    private static final long serialVersionUID = 1L;
    private static final int LAST_PORT = 65_535;
    private static final int HTTP_PORT = 80;
    private static final int HTTPS_PORT = 443;

    public static Webhooks parse(String list) {
        return new Webhooks(AllowedHosts.parse(KEY, list));
    }

    /** The URL, if its host and all the addresses that it has now are allowed. */
    URI require(String text, Resolver resolver) throws UnknownHostException {
        URI url;
        try {
            url = new URI(text.strip());
        } catch (URISyntaxException e) {
            throw malformed();
        }
        String scheme = String.valueOf(url.getScheme()).toLowerCase(Locale.ROOT);
        if (!scheme.matches("https?") || url.getHost() == null || url.getPort() == 0 || url.getPort() > LAST_PORT) {
            throw malformed();
        }
        int usual = scheme.equals("https") ? HTTPS_PORT : HTTP_PORT;
        AllowedHosts.Destination destination =
                new AllowedHosts.Destination(url.getHost(), url.getPort() < 0 ? usual : url.getPort(), usual);
        // The HTTP client looks the name up again, and whoever made the name could give it another address in between.
        if (usual == HTTP_PORT && allowed.hasOnlyPattern(destination)) {
            throw new StreamhouseException(
                    ErrorCode.EGRESS_REFUSED,
                    destination + " is on the allow-list only by a pattern, which needs https",
                    "Use https, or ask an administrator to add the name itself to " + KEY + ".");
        }
        allowed.require(destination, resolver);
        return url;
    }

    private static StreamhouseException malformed() {
        return new StreamhouseException(
                ErrorCode.INVALID_REQUEST,
                "That is not the URL of a webhook",
                "Write https://host/path or http://host:port/path.");
    }
}
