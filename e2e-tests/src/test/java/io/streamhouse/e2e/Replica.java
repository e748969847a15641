package io.streamhouse.e2e;

import io.streamhouse.sandbox.Postgres;
import java.util.List;

/** A database of the shared Postgres and the source of the same name, for comparing the two. */
final class Replica extends SourceReplica {
    final Postgres postgres;

    Replica(String... statements) {
        this(Shared.streamhouse(), Shared.postgres(), statements);
    }

    Replica(Streamhouse house, Postgres postgres, String... statements) {
        super(house);
        this.postgres = postgres;
        postgres.createDatabase(name);
        write(statements);
    }

    Reply start(String... options) {
        return house.replicate(name, postgres.url(name), options);
    }

    /** Runs each text in the source, in a transaction of its own. */
    void write(String... statements) {
        postgres.execute(name, statements);
    }

    @Override
    List<List<String>> inSource(String query) {
        return postgres.query(name, query);
    }
}
