package io.streamhouse.server.http;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.thread.Scheduler;

/** Hangs up on clients that show no valid token in time. A request without one is the last of its connection. */
final class Strangers implements Connection.Listener {
    private final Scheduler scheduler;
    private final Duration limit;
    private final Map<Connection, Scheduler.Task> deadlines = new ConcurrentHashMap<>();

    Strangers(Scheduler scheduler, Duration limit) {
        this.scheduler = scheduler;
        this.limit = limit;
    }

    @Override
    public void onOpened(Connection connection) {
        deadlines.computeIfAbsent(connection, any -> scheduler.schedule(() -> hangUp(connection), limit));
    }

    @Override
    public void onClosed(Connection connection) {
        Optional.ofNullable(deadlines.remove(connection)).ifPresent(Scheduler.Task::cancel);
    }

    /** Each request starts so, since a proxy sends those of many clients over one connection. */
    void suspect(Request request, Response response) {
        response.getHeaders().put(HttpHeader.CONNECTION, "close");
        onOpened(request.getConnectionMetaData().getConnection());
    }

    void admit(Request request, Response response) {
        if (!response.isCommitted()) {
            response.getHeaders().remove(HttpHeader.CONNECTION);
        }
        onClosed(request.getConnectionMetaData().getConnection());
    }

    private void hangUp(Connection connection) {
        deadlines.remove(connection);
        connection.getEndPoint().close();
    }
}
