package io.streamhouse.connectors.cdc.egress;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.io.Serializable;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * An allow-list. A host must be on it as it is written, and so must an address that its name cannot vouch for.
 *
 * @param key its name in the configuration
 */
public record AllowedHosts(String key, List<String> entries) implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final String LABEL = "[a-z0-9_-]++";

    /** A pattern ends in a label that is no number, so that it never covers addresses. */
    private static final Pattern ENTRY =
            Pattern.compile("((?:" + LABEL + "(?:\\." + LABEL + ")*+|\\[[0-9a-f:.]++])(?:/\\d{1,3})?|\\*(?:\\." + LABEL
                    + ")+\\.[a-z][a-z0-9-]*+)(?::(\\*|[1-9]\\d{0,4}))?");

    /**
     * Where a connection is to go.
     *
     * @param usualPort its protocol's, which an entry without a port stands for
     */
    public record Destination(String host, int port, int usualPort) {
        public Destination {
            host = (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host).toLowerCase(Locale.ROOT);
        }

        @Override
        public String toString() {
            return host + ":" + port;
        }
    }

    public AllowedHosts {
        entries = List.copyOf(entries);
    }

    /** Entries are parted by commas or spaces. */
    public static AllowedHosts parse(String key, String text) {
        List<String> entries = Arrays.stream(text.toLowerCase(Locale.ROOT).split("[,\\s]+"))
                .filter(entry -> !entry.isEmpty())
                .toList();
        for (int index = 0; index < entries.size(); index++) {
            Matcher parts = ENTRY.matcher(entries.get(index));
            if (!parts.matches()
                    || (parts.group(1).matches(".*[\\[/].*")
                            && Addresses.range(parts.group(1)).isEmpty())) {
                throw new StreamhouseException(
                        ErrorCode.INVALID_OPTION,
                        "Entry " + (index + 1) + " of " + key + " is not a host",
                        "Write host, host:port, host:*, *.example.com or 10.0.0.0/8, with no scheme and no path.");
            }
        }
        return new AllowedHosts(key, entries);
    }

    /** Judges the host, and every address that it has now. A name that is not on the list is not even looked up. */
    public void require(Destination destination, Resolver resolver) throws UnknownHostException {
        Optional<InetAddress> literal = Addresses.literal(destination.host());
        if (literal.isPresent()) {
            require(destination, literal.get());
            return;
        }
        if (!hasName(destination) && !hasPattern(destination)) {
            throw unlisted(destination);
        }
        for (InetAddress address : resolver.addresses(destination.host())) {
            require(destination, address);
        }
    }

    /** Judges a connection to one address of the host. */
    public void require(Destination destination, InetAddress address) {
        boolean local = Addresses.isLocal(address);
        if (hosts(destination)
                .flatMap(host -> Addresses.range(host).stream())
                .anyMatch(range -> range.has(address) && (range.isOne() || !local))) {
            return;
        }
        boolean named = hasName(destination);
        if (Addresses.literal(destination.host()).isPresent() || !(named || hasPattern(destination))) {
            throw unlisted(destination);
        }
        // Anyone may be able to make a name under a pattern, and point it anywhere.
        boolean vouched = destination.host().equals("localhost")
                ? address.isLoopbackAddress()
                : !local && (named || !Addresses.isPrivate(address));
        if (!vouched) {
            throw refusal(destination + " resolves to a " + (local ? "local" : "private")
                    + " address, which is not on the allow-list");
        }
    }

    /** Whether nothing but a pattern lets the host pass. */
    public boolean hasOnlyPattern(Destination destination) {
        return hasPattern(destination) && !hasName(destination);
    }

    private boolean hasName(Destination destination) {
        return hosts(destination).anyMatch(destination.host()::equals);
    }

    private boolean hasPattern(Destination destination) {
        return hosts(destination)
                .anyMatch(host -> host.startsWith("*") && destination.host().endsWith(host.substring(1)));
    }

    /** Of the entries that have the port. */
    private Stream<String> hosts(Destination destination) {
        return entries.stream()
                .map(ENTRY::matcher)
                .filter(Matcher::matches)
                .filter(parts -> List.of("*", Integer.toString(destination.port()))
                        .contains(
                                Objects.requireNonNullElse(parts.group(2), Integer.toString(destination.usualPort()))))
                .map(parts -> parts.group(1));
    }

    private StreamhouseException unlisted(Destination destination) {
        return refusal(destination + " is not on the allow-list");
    }

    private StreamhouseException refusal(String message) {
        return new StreamhouseException(
                ErrorCode.EGRESS_REFUSED,
                message,
                "An administrator can add it to " + key + " in the server's configuration.");
    }
}
