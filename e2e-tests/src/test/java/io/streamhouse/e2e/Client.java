package io.streamhouse.e2e;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.arrow.flight.CallOption;
import org.apache.arrow.flight.FlightClient;
import org.apache.arrow.flight.FlightInfo;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.Location;
import org.apache.arrow.flight.sql.FlightSqlClient;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;

/** Each way to send a query, with its real client. The query names its tables with their schema. */
enum Client {
    HTTP {
        @Override
        List<List<String>> send(Replica replica, Login login, String query) throws IOException {
            String body = replica.house
                    .send(replica.house
                            .authorized("/v1/sql")
                            .setHeader("Authorization", "Bearer " + login.token())
                            .header("Content-Type", "application/json")
                            .POST(HttpRequest.BodyPublishers.ofString(JSON.writeValueAsString(Map.of("query", query)))))
                    .body();
            List<String> types = JSON.readTree(body).path("columns").findValuesAsText("type");
            if (types.isEmpty()) {
                throw new AssertionError(body);
            }
            List<List<String>> rows = new ArrayList<>();
            // By tokens, since a tree keeps either a decimal's digits or a zero's sign.
            try (JsonParser parser = JSON.createParser(body.substring(body.indexOf('[', body.indexOf("\"rows\""))))) {
                parser.nextToken();
                while (parser.nextToken() == JsonToken.START_ARRAY) {
                    List<String> row = new ArrayList<>();
                    while (parser.nextToken() != JsonToken.END_ARRAY) {
                        String text = parser.getValueAsString();
                        boolean binary = text != null && types.get(row.size()).equals("BLOB");
                        row.add(
                                binary
                                        ? HexFormat.of()
                                                .formatHex(Base64.getDecoder().decode(text))
                                        : text);
                    }
                    rows.add(row);
                }
            }
            return rows;
        }
    },
    PSQL {
        @Override
        List<List<String>> send(Replica replica, Login login, String query) {
            String url = "postgresql://%s:%s@127.0.0.1:%d/default"
                    .formatted(login.user(), login.token(), replica.house.url().getPort() + 1);
            return replica.postgres
                    .run(replica.name, "psql", "-XqAt", "-P", "null=(null)", "-c", query, url)
                    .lines()
                    .map(line -> Stream.of(line.split("\\|", -1))
                            .map(value -> value.equals("(null)") ? null : value)
                            .toList())
                    .toList();
        }
    },
    FLIGHT {
        @Override
        List<List<String>> send(Replica replica, Login login, String query) throws Exception {
            List<List<String>> rows = new ArrayList<>();
            Location server =
                    Location.forGrpcInsecure("127.0.0.1", replica.house.url().getPort() + 2);
            try (RootAllocator allocator = new RootAllocator();
                    FlightClient client =
                            FlightClient.builder(allocator, server).build()) {
                CallOption token = client.authenticateBasicToken(login.user(), login.token())
                        .orElseThrow();
                FlightInfo answer = new FlightSqlClient(client).execute(query, token);
                try (FlightStream stream =
                        client.getStream(answer.getEndpoints().get(0).getTicket(), token)) {
                    while (stream.next()) {
                        for (int index = 0; index < stream.getRoot().getRowCount(); index++) {
                            int row = index;
                            rows.add(stream.getRoot().getFieldVectors().stream()
                                    .map(vector -> text(vector, row))
                                    .toList());
                        }
                    }
                }
            }
            return rows;
        }
    },
    FLINK {
        @Override
        List<List<String>> send(Replica replica, Login login, String query) throws Exception {
            try (FlinkJdbc flink = new FlinkJdbc(replica.house)) {
                if (!login.isAdmin()) {
                    flink.execute(
                            "CREATE CATALOG own WITH ('type' = 'streamhouse', 'url' = '%s', 'token' = '%s')"
                                    .formatted(replica.house.url(), login.token()),
                            "USE CATALOG own");
                }
                // Flink's clients read the gateway's numbers as doubles, which cannot hold this decimal.
                return flink.rows(query.replace(" wide,", " CAST(wide AS STRING),"));
            }
        }
    },
    TRINO {
        @Override
        List<List<String>> send(Replica replica, Login login, String query) {
            return SharedTrino.get()
                    .query(
                            login.isAdmin() ? SharedTrino.FILES : SharedTrino.catalogOf(login),
                            query.replace("FOR SYSTEM_TIME", "FOR TIMESTAMP"));
        }
    };

    private static final ObjectMapper JSON = new ObjectMapper();

    record Login(String user, String token) {
        boolean isAdmin() {
            return user.equals("admin");
        }
    }

    abstract List<List<String>> send(Replica replica, Login login, String query) throws Exception;

    /** The rows in one {@link Notation}. {@code $source} in the query stands for the replica's name. */
    List<List<String>> rows(Replica replica, String query) {
        return rows(replica, new Login("admin", replica.house.token()), query);
    }

    List<List<String>> rows(Replica replica, Login login, String query) {
        try {
            return Notation.of(send(replica, login, query.replace("$source", replica.name)));
        } catch (Exception e) {
            throw new IllegalStateException(this + " failed on " + query, e);
        }
    }

    private static String text(FieldVector vector, int row) {
        Object value = vector.getObject(row);
        if (value == null) {
            return null;
        }
        return switch (vector.getMinorType()) {
            case DATEDAY -> LocalDate.ofEpochDay((Integer) value).toString();
            case TIMEMICRO ->
                LocalTime.MIDNIGHT.plus((Long) value, ChronoUnit.MICROS).toString();
            case TIMESTAMPMICROTZ ->
                Instant.EPOCH.plus((Long) value, ChronoUnit.MICROS).toString();
            case VARBINARY -> HexFormat.of().formatHex((byte[]) value);
            default -> value.toString();
        };
    }
}
