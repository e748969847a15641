package io.streamhouse.server.iceberg;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.server.http.Exchange;
import io.streamhouse.server.http.Route;
import io.streamhouse.storage.lake.Warehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.RESTSerializers;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The reading half of the Iceberg REST catalog protocol. A warehouse is a workspace, and is the prefix of its paths. */
public final class IcebergRoutes implements Route {
    /** Where the routes are mounted. */
    public static final String ROOT = "/iceberg/v1/";

    private static final Logger LOG = LoggerFactory.getLogger(IcebergRoutes.class);
    private static final String FRESH = "$fresh";
    private static final List<Endpoint> ENDPOINTS = List.of(
            Endpoint.V1_LIST_NAMESPACES,
            Endpoint.V1_LOAD_NAMESPACE,
            Endpoint.V1_NAMESPACE_EXISTS,
            Endpoint.V1_LIST_TABLES,
            Endpoint.V1_LOAD_TABLE,
            Endpoint.V1_TABLE_EXISTS);

    /** Each holds a thread while a client that has not signed in sends its form. */
    private static final int MOST_TOKEN_REQUESTS = 64;

    private final Semaphore tokenPlaces = new Semaphore(MOST_TOKEN_REQUESTS);
    private final Catalog catalog;
    private final Warehouse warehouse;
    private final Function<String, Optional<Principal>> authenticator;
    private final ObjectMapper json = new ObjectMapper()
            .setVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
            .setPropertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE);

    public IcebergRoutes(Catalog catalog, Warehouse warehouse, Function<String, Optional<Principal>> authenticator) {
        this.catalog = catalog;
        this.warehouse = warehouse;
        this.authenticator = authenticator;
        RESTSerializers.registerAll(json);
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        try {
            if (exchange.rest().equals("oauth/tokens") && exchange.method().equals("POST")) {
                grantToken(exchange);
                return;
            }
            RESTResponse response = answer(exchange, exchange.principal(), segments(exchange.rest()));
            if (response != null && !exchange.method().equals("HEAD")) {
                exchange.sendJson(200, json.writeValueAsString(response));
            }
        } catch (StreamhouseException e) {
            refuse(exchange, e);
        } catch (UncheckedIOException e) {
            LOG.warn("An Iceberg table's metadata could not be read", e);
            refuse(
                    exchange,
                    new StreamhouseException(
                            ErrorCode.UNAVAILABLE, "The lake cannot be read", "See the server's log."));
        }
    }

    private void grantToken(Exchange exchange) throws IOException {
        if (!tokenPlaces.tryAcquire()) {
            throw new StreamhouseException(
                    ErrorCode.UNAVAILABLE,
                    MOST_TOKEN_REQUESTS + " requests for a token are under way",
                    "Try again, or send the token itself.");
        }
        try {
            TokenGrant.answer(exchange, authenticator);
        } finally {
            tokenPlaces.release();
        }
    }

    /** Iceberg's own client writes a space as a plus sign, so that is how every client is read. */
    private static List<String> segments(String path) {
        return Stream.of(path.split("/")).map(RESTUtil::decodeString).toList();
    }

    private @Nullable RESTResponse answer(Exchange exchange, Principal principal, List<String> path)
            throws IOException {
        if (exchange.method().equals("POST") && path.size() == 6 && path.get(5).equals("metrics")) {
            // Clients that ignore the list of endpoints report their scans, and would warn of a refusal.
            return null;
        }
        if (!exchange.method().equals("GET") && !exchange.method().equals("HEAD")) {
            throw catalog.guard()
                    .refusal(
                            principal,
                            "write",
                            ROOT + exchange.rest(),
                            new StreamhouseException(
                                    ErrorCode.PERMISSION_DENIED,
                                    "This catalog is read-only",
                                    "Only Streamhouse writes its lake tables."));
        }
        if (path.equals(List.of("config"))) {
            String name = Objects.requireNonNullElse(exchange.parameter("warehouse"), "");
            String asked = name.isEmpty() ? principal.workspace() : name;
            open(principal, asked);
            return ConfigResponse.builder()
                    .withOverride("prefix", RESTUtil.encodeString(asked))
                    .withEndpoints(ENDPOINTS)
                    .build();
        }
        if (path.size() < 2
                || path.size() > 5
                || !path.get(1).equals("namespaces")
                || (path.size() > 3 && !path.get(3).equals("tables"))) {
            throw new StreamhouseException(
                    ErrorCode.NOT_FOUND,
                    "There is nothing at this path",
                    "GET " + ROOT + "config gives the prefix and the endpoints.");
        }
        RestCatalog tables = open(principal, path.get(0));
        Paging paging = Paging.parse(exchange.parameter("pageToken"), exchange.parameter("pageSize"));
        return switch (path.size()) {
            case 2 -> tables.namespaces(exchange.parameter("parent"), paging);
            case 3 -> tables.namespace(path.get(2));
            case 4 -> tables.tables(path.get(2), paging);
            default -> {
                if (exchange.method().equals("HEAD")) {
                    tables.find(path.get(2), path.get(4));
                    yield null;
                }
                yield tables.load(path.get(2), path.get(4), exchange.whenClientLeaves()::check);
            }
        };
    }

    private RestCatalog open(Principal principal, String name) {
        String own = principal.workspace();
        if (own.isEmpty() || !(name.equals(own) || name.equals(own + FRESH))) {
            throw new StreamhouseException(
                    ErrorCode.NOT_FOUND,
                    "There is no warehouse " + name,
                    "Name the warehouse " + own + " or " + own + FRESH + ".");
        }
        return new RestCatalog(catalog, warehouse, principal, !name.equals(own));
    }

    private void refuse(Exchange exchange, StreamhouseException failure) throws IOException {
        // To an Iceberg client 409 means that something exists already.
        int status = failure.code().httpStatus() == 409 ? 400 : failure.code().httpStatus();
        String type =
                switch (failure.code()) {
                    case SCHEMA_NOT_FOUND -> "NoSuchNamespaceException";
                    case TABLE_NOT_FOUND -> "NoSuchTableException";
                    case NOT_FOUND -> "NotFoundException";
                    case UNAUTHENTICATED -> "NotAuthorizedException";
                    case PERMISSION_DENIED -> "ForbiddenException";
                    default -> status < 500 ? "BadRequestException" : "ServiceUnavailableException";
                };
        if (failure.code() == ErrorCode.UNAUTHENTICATED) {
            exchange.setHeader("WWW-Authenticate", "Bearer");
        }
        exchange.sendJson(
                status,
                json.writeValueAsString(ErrorResponse.builder()
                        .responseCode(status)
                        .withType(type)
                        .withMessage(StreamhouseException.describe(failure))
                        .build()));
    }
}
