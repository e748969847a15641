package io.streamhouse.e2e.faults;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.streamhouse.e2e.SqlClient;
import io.streamhouse.e2e.cluster.Pod;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Asks Flink where its jobs run, so that a fault hits a task manager that has something to lose. */
final class Placement {
    private static final int REST_OFFSET = 4;
    private static final ObjectMapper JSON = new ObjectMapper();

    private Placement() {}

    /** The names of the running jobs that have a task on that task manager. */
    static List<String> jobsOn(Pod taskManager, Pod jobManager) {
        List<String> names = new ArrayList<>();
        for (JsonNode job : get(jobManager, "/jobs/overview").path("jobs")) {
            String path = "/jobs/" + job.path("jid").asText();
            if (job.path("state").asText().equals("RUNNING")
                    && get(jobManager, path)
                            .path("vertices")
                            .valueStream()
                            .flatMap(vertex -> get(
                                    jobManager,
                                    path + "/vertices/" + vertex.path("id").asText())
                                    .findValuesAsText("taskmanager-id")
                                    .stream())
                            .anyMatch(id -> id.startsWith(taskManager.name() + "."))) {
                names.add(job.path("name").asText());
            }
        }
        return names;
    }

    private static JsonNode get(Pod jobManager, String path) {
        URI url = URI.create(
                "http://" + jobManager.url().getHost() + ":" + (jobManager.url().getPort() + REST_OFFSET) + path);
        try {
            return JSON.readTree(new SqlClient(url, "", Duration.ofSeconds(30))
                    .send(HttpRequest.newBuilder(url))
                    .body());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
