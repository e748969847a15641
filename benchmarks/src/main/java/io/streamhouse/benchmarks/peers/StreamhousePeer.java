package io.streamhouse.benchmarks.peers;

import static io.streamhouse.benchmarks.Bench.require;

import io.streamhouse.benchmarks.ServerProcess;
import io.streamhouse.e2e.Reply;
import io.streamhouse.e2e.Streamhouse;
import java.util.function.Supplier;

/** The packaged product, with its defaults. */
final class StreamhousePeer implements Peer {
    final Streamhouse server = Streamhouse.start();
    private final String lake;
    private String url = "";

    StreamhousePeer(String lake) {
        this.lake = lake;
    }

    @Override
    public void prepare(Source source) {
        url = source.postgres.url(source.database);
    }

    @Override
    public void copy(Source.Changes rows) {
        Reply tables = server.replicate("peer", url, "lake = '" + lake + "'");
        require(tables.column("state").stream().allMatch("live"::equals), "Not every table is live: " + tables.rows());
    }

    void sync() {
        server.sql("SYNC peer");
    }

    @Override
    public void settle() {
        server.sql("SYNC peer TO WARM");
    }

    @Override
    public double drain(Supplier<Source.Changes> backlog) {
        server.sql("ALTER SOURCE peer PAUSE");
        require(backlog.get().rows() > 0, "The backlog is empty");
        return Peer.seconds(() -> {
            server.sql("ALTER SOURCE peer RESUME");
            sync();
        });
    }

    @Override
    public Session connect() {
        return connect("");
    }

    Session connectToLake() {
        return connect(" -c tier=warm");
    }

    private Session connect(String options) {
        return JdbcSession.overPostgresProtocol(
                server.url().getPort() + 1, "default", "admin", server.token(), "-c schema=peer" + options);
    }

    ServerProcess process() {
        return ServerProcess.using(server.dataDirectory());
    }

    @Override
    public void close() {
        server.close();
    }
}
