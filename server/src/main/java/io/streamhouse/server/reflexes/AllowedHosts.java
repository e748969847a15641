package io.streamhouse.server.reflexes;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.io.Serializable;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The hosts that webhooks may go to. It judges a URL by its text alone, and looks nothing up. */
public record AllowedHosts(List<String> entries) implements Serializable {
    public static final String KEY = "webhook.allow";

    private static final long serialVersionUID = 1L;
    private static final int LAST_PORT = 65_535;
    private static final String LABEL = "[a-z0-9-]++";

    /** A pattern ends in a label that is no number, so that it never covers addresses. */
    private static final Pattern ENTRY = Pattern.compile("(" + LABEL + "(?:\\." + LABEL + ")*+|\\*(?:\\." + LABEL
            + ")+\\.[a-z][a-z0-9-]*+|\\[[0-9a-f:.]++])(?::(\\*|[1-9]\\d{0,4}))?");

    public AllowedHosts {
        entries = List.copyOf(entries);
    }

    /** Entries are parted by commas or spaces. */
    public static AllowedHosts parse(String text) {
        List<String> entries = Arrays.stream(text.toLowerCase(Locale.ROOT).split("[,\\s]+"))
                .filter(entry -> !entry.isEmpty())
                .toList();
        for (int index = 0; index < entries.size(); index++) {
            if (!ENTRY.matcher(entries.get(index)).matches()) {
                throw new StreamhouseException(
                        ErrorCode.INVALID_OPTION,
                        "Entry " + (index + 1) + " of " + KEY + " is not a host",
                        "Write host, host:port, host:* or *.example.com, with no scheme and no path.");
            }
        }
        return new AllowedHosts(entries);
    }

    /** The URL, if it is allowed. No error shows more of it than the host and the port. */
    URI require(String text) {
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
        String host = url.getHost().toLowerCase(Locale.ROOT);
        int usual = scheme.equals("https") ? 443 : 80;
        int port = url.getPort() < 0 ? usual : url.getPort();
        if (entries.stream().noneMatch(entry -> covers(entry, host, port, usual))) {
            String needed = port == usual ? host : host + ":" + port;
            throw new StreamhouseException(
                    ErrorCode.PERMISSION_DENIED,
                    "Webhooks may not go to " + needed + ", which is not on the allow-list",
                    "An administrator can add it to " + KEY + " in the server's configuration.");
        }
        return url;
    }

    private static boolean covers(String entry, String host, int port, int usualPort) {
        Matcher parts = ENTRY.matcher(entry);
        if (!parts.matches()) {
            return false;
        }
        String name = parts.group(1);
        String ports = Objects.requireNonNullElse(parts.group(2), Integer.toString(usualPort));
        return (name.startsWith("*") ? host.endsWith(name.substring(1)) : host.equals(name))
                && (ports.equals("*") || ports.equals(Integer.toString(port)));
    }

    private static StreamhouseException malformed() {
        return new StreamhouseException(
                ErrorCode.INVALID_REQUEST,
                "That is not the URL of a webhook",
                "Write https://host/path or http://host:port/path.");
    }
}
