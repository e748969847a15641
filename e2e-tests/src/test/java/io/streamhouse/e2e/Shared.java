package io.streamhouse.e2e;

import io.streamhouse.sandbox.MySql;
import io.streamhouse.sandbox.Postgres;
import java.util.Map;

/**
 * One product and one Postgres for all tests of a run, which go one at a time. A test uses database and source names of
 * its own, drops its sources, and may leave the product killed.
 */
final class Shared {
    private static Streamhouse streamhouse;
    private static Postgres postgres;
    private static MySql mysql;
    private static WebhookReceiver webhooks;

    private static KafkaBroker kafka;

    private Shared() {}

    static synchronized Streamhouse streamhouse() {
        if (streamhouse == null) {
            streamhouse = Streamhouse.start(Map.of(
                    "STREAMHOUSE_WEBHOOK_ALLOW", webhooks().address(), "STREAMHOUSE_EGRESS_ALLOW", "127.0.0.1:*"));
            Runtime.getRuntime().addShutdownHook(new Thread(streamhouse::close));
        } else if (!streamhouse.isRunning()) {
            streamhouse.restart();
        }
        return streamhouse;
    }

    /** The one place that the product's webhooks may go to. */
    static synchronized WebhookReceiver webhooks() {
        if (webhooks == null) {
            webhooks = new WebhookReceiver();
        }
        return webhooks;
    }

    static synchronized KafkaBroker kafka() {
        if (kafka == null) {
            kafka = new KafkaBroker();
        }
        return kafka;
    }

    static synchronized Postgres postgres() {
        if (postgres == null) {
            postgres = Postgres.start();
        }
        return postgres;
    }

    /** Not in UTC, so that a time zone that leaks into a value shows. */
    static synchronized MySql mysql() {
        if (mysql == null) {
            mysql = MySql.start("default_time_zone=+05:30");
        }
        return mysql;
    }
}
