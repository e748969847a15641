package io.streamhouse.connectors.cdc.egress;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells kinds of addresses apart. It looks nothing up. */
final class Addresses {
    private static final String OCTET = "(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
    private static final Pattern LITERAL =
            Pattern.compile(OCTET + "(?:\\." + OCTET + "){3}|\\[[0-9a-f.]*+:[0-9a-f:.]++]");

    /** The clouds' services for a machine that are not link-local, and IPv6 forms that carry an IPv4 address. */
    private static final List<Range> RESERVED = ranges(
            "0.0.0.0/8",
            "100.100.100.200/32",
            "168.63.129.16/32",
            "192.0.0.0/24",
            "240.0.0.0/4",
            "[fd00:ec2::]/32",
            "[fd20:ce::254]/128",
            "[::]/96",
            "[2002::]/16",
            "[64:ff9b::]/32");

    private static final List<Range> PRIVATE = ranges("100.64.0.0/10", "198.18.0.0/15", "[fc00::]/7");

    /** The addresses that start with the same {@code bits} bits. */
    record Range(InetAddress first, int bits) {
        boolean has(InetAddress address) {
            int rest = width(first) - bits;
            return width(address) == width(first)
                    && new BigInteger(1, address.getAddress())
                            .shiftRight(rest)
                            .equals(new BigInteger(1, first.getAddress()).shiftRight(rest));
        }

        boolean isOne() {
            return bits == width(first);
        }
    }

    private Addresses() {}

    /** Four plain decimal numbers, or IPv6 in brackets and small letters. Other spellings count as names. */
    static Optional<InetAddress> literal(String host) {
        try {
            return LITERAL.matcher(host).matches() ? Optional.of(InetAddress.getByName(host)) : Optional.empty();
        } catch (UnknownHostException e) {
            return Optional.empty();
        }
    }

    /** A literal, and perhaps a slash and up to three digits. */
    static Optional<Range> range(String text) {
        String[] parts = text.split("/", 2);
        return literal(parts[0])
                .map(first -> new Range(first, parts.length == 1 ? width(first) : Integer.parseInt(parts[1])))
                .filter(range -> range.bits() <= width(range.first()));
    }

    /** Whether it leads to this machine, or to what trusts this machine for being where it is. */
    static boolean isLocal(InetAddress address) {
        try {
            return address.isLoopbackAddress()
                    || address.isLinkLocalAddress()
                    || address.isMulticastAddress()
                    || RESERVED.stream().anyMatch(range -> range.has(address))
                    || Objects.nonNull(NetworkInterface.getByInetAddress(address));
        } catch (SocketException e) {
            return true;
        }
    }

    static boolean isPrivate(InetAddress address) {
        return address.isSiteLocalAddress() || PRIVATE.stream().anyMatch(range -> range.has(address));
    }

    private static int width(InetAddress address) {
        return address.getAddress().length * Byte.SIZE;
    }

    private static List<Range> ranges(String... texts) {
        return Stream.of(texts).map(text -> range(text).orElseThrow()).toList();
    }
}
