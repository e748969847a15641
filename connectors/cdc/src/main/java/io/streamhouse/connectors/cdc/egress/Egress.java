package io.streamhouse.connectors.cdc.egress;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.ingest.SourceSpec;
import io.streamhouse.connectors.cdc.SecretReferences;
import io.streamhouse.connectors.cdc.egress.AllowedHosts.Destination;
import java.io.Serializable;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a URL may reach: anything if an administrator gave it, and otherwise the hosts of a list and nothing that the server holds.
 *
 * @param allowed null for an administrator's
 */
public record Egress(@Nullable AllowedHosts allowed) implements Serializable {
    public static final String KEY = "egress.allow";
    public static final Egress OPEN = new Egress(null);

    private static final long serialVersionUID = 1L;

    /** For the URLs of those who are not administrators. */
    public static Egress guarded(String list) {
        return new Egress(AllowedHosts.parse(KEY, list));
    }

    /** The refusal that caused the failure, if one did. */
    public static Optional<StreamhouseException> refusalIn(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof StreamhouseException known && known.code() == ErrorCode.EGRESS_REFUSED) {
                return Optional.of(known);
            }
        }
        return Optional.empty();
    }

    public boolean isGuarded() {
        return allowed != null;
    }

    public Egress onlyIf(boolean guarded) {
        return guarded ? this : OPEN;
    }

    public Egress of(SourceSpec source) {
        return onlyIf(source.guardedUser() != null);
    }

    /** The URL with its references to the server's secrets filled in. */
    public String fill(String url) {
        if (isGuarded() && SecretReferences.areIn(url)) {
            throw forAdministrators("${env:...} or ${file:...}");
        }
        return SecretReferences.resolve(url.strip(), System::getenv);
    }

    /** {@code files} are the names of the settings that name one. */
    public void requireNoFiles(Collection<String> settings, List<String> files) {
        for (String name : files) {
            if (isGuarded() && settings.contains(name)) {
                throw forAdministrators(name + ", which names a file of the server");
            }
        }
    }

    /** Before any connection, for a clear refusal. */
    public void require(Destination destination) {
        try {
            if (allowed != null) {
                allowed.require(destination, Resolver.SYSTEM);
            }
        } catch (UnknownHostException ignored) {
            // The connection says so, and is judged itself if the name is known by then.
        }
    }

    /** At each connection, since a name can change its addresses and a server can name other hosts. */
    public void require(InetSocketAddress address, int usualPort) throws UnknownHostException {
        if (allowed != null) {
            if (address.isUnresolved()) {
                throw new UnknownHostException(address.getHostString());
            }
            allowed.require(
                    new Destination(address.getHostString(), address.getPort(), usualPort), address.getAddress());
        }
    }

    /** For a driver, which passes only text to its socket factory. {@link #guarded} reads it. */
    public String list() {
        return allowed == null ? "" : String.join(",", allowed.entries());
    }

    private static StreamhouseException forAdministrators(String what) {
        return new StreamhouseException(
                ErrorCode.EGRESS_REFUSED,
                "Only an administrator's URL may have " + what,
                "Leave it out, or ask an administrator to give the URL.");
    }
}
