package io.streamhouse.connectors.cdc;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.ingest.SourceKind;
import io.streamhouse.connectors.cdc.egress.Egress;
import io.streamhouse.connectors.cdc.kafka.KafkaSource;
import io.streamhouse.connectors.cdc.mysql.MySqlSource;
import io.streamhouse.connectors.cdc.postgres.PostgresSource;

/** The connector for each kind of source. */
public final class Connectors {
    private Connectors() {}

    /** {@code egress} holds for each URL that it is given to check, and for the sources that have a guarded user. */
    public static Connector of(SourceKind kind, Egress egress) {
        return switch (kind) {
            case POSTGRES -> new PostgresSource(egress);

            case MYSQL -> new MySqlSource(egress);

            case NATIVE ->
                throw new StreamhouseException(
                        ErrorCode.NOT_SUPPORTED,
                        "Native tables have no source",
                        "Their rows are written with INSERT, UPSERT, UPDATE and DELETE.");
            case KAFKA -> new KafkaSource(egress);
        };
    }
}
