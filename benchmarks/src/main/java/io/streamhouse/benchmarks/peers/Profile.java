package io.streamhouse.benchmarks.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.benchmarks.Report;
import io.streamhouse.benchmarks.ServerProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;

/**
 * Where the server's processor time goes during one measure. The kernel tells it for every thread, also those of the
 * compilers, the collector, DuckDB and RocksDB. JFR tells it for Java code.
 */
final class Profile {
    private static final int TOP = 14;
    private static final int PACKAGE_DEPTH = 5;
    private static final double TICKS_PER_SECOND = 100;
    private static final Pattern JDK = Pattern.compile("(java|jdk|sun)\\..*");

    private final ServerProcess server;
    private final ServerProcess client = new ServerProcess(ProcessHandle.current());
    private final Path file;
    private final Map<Path, ThreadTime> threadsBefore;
    private final double serverBefore;
    private final double clientBefore;
    private final long started;

    private record ThreadTime(String group, double seconds) {}

    Profile(ServerProcess server, Path file) {
        this.server = server;
        this.file = file.toAbsolutePath();
        server.jcmd("JFR.start", "name=peers", "settings=profile");
        threadsBefore = threads();
        serverBefore = server.cpuSeconds();
        clientBefore = client.cpuSeconds();
        started = System.nanoTime();
    }

    void finish() {
        double total = server.cpuSeconds() - serverBefore;
        Map<String, Double> groups = new HashMap<>();
        threads()
                .forEach((thread, time) -> groups.merge(
                        time.group,
                        time.seconds - threadsBefore.getOrDefault(thread, new ThreadTime("", 0)).seconds,
                        Double::sum));
        groups.put(
                "(threads that have ended)",
                total
                        - groups.values().stream()
                                .mapToDouble(Double::doubleValue)
                                .sum());
        System.err.printf(
                Locale.ROOT,
                "  Profile %s: in %.1f s the server used %.1f CPU s, and this client %.1f%n",
                file,
                (System.nanoTime() - started) / 1e9,
                total,
                client.cpuSeconds() - clientBefore);
        print("CPU by thread group", groups);
        server.jcmd("JFR.stop", "name=peers", "filename=\"" + file + "\"");
        printSamples();
    }

    private Map<Path, ThreadTime> threads() {
        Map<Path, ThreadTime> threads = new HashMap<>();
        try (Stream<Path> tasks =
                Files.list(Path.of("/proc", Long.toString(server.handle().pid()), "task"))) {
            tasks.forEach(task -> threadTime(task).ifPresent(time -> threads.put(task, time)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return threads;
    }

    private static Optional<ThreadTime> threadTime(Path task) {
        try {
            String line = new String(Files.readAllBytes(task.resolve("stat")), UTF_8);
            int nameEnd = line.lastIndexOf(')');
            String[] fields = line.substring(nameEnd + 2).split(" ", -1);
            return Optional.of(new ThreadTime(
                    group(line.substring(line.indexOf('(') + 1, nameEnd)),
                    (Long.parseLong(fields[11]) + Long.parseLong(fields[12])) / TICKS_PER_SECOND));
        } catch (IOException ended) {
            return Optional.empty();
        }
    }

    /** The name without its numbers, but for those of C1, C2 and G1. */
    private static String group(String thread) {
        return thread.replaceAll("(?<!^[CG])\\d+", "").replaceAll("[-#_ ]+$", "");
    }

    private void printSamples() {
        Map<String, Double> threads = new HashMap<>();
        Map<String, Double> packages = new HashMap<>();
        Map<String, Double> methods = new HashMap<>();
        Map<String, Double> ours = new HashMap<>();
        try (RecordingFile recording = new RecordingFile(file)) {
            while (recording.hasMoreEvents()) {
                RecordedEvent event = recording.readEvent();
                if (event.getEventType().getName().equals("jdk.ExecutionSample") && event.getStackTrace() != null) {
                    List<String> stack = event.getStackTrace().getFrames().stream()
                            .map(frame -> frame.getMethod().getType().getName() + "."
                                    + frame.getMethod().getName())
                            .toList();
                    String caller = stack.stream()
                            .filter(method -> !JDK.matcher(method).matches())
                            .findFirst()
                            .orElse("(jdk)");
                    threads.merge(
                            group(String.valueOf(
                                    event.getThread("sampledThread").getJavaName())),
                            1.0,
                            Double::sum);
                    packages.merge(
                            Stream.of(caller.split("\\.", -1))
                                    .takeWhile(part -> !Character.isUpperCase(part.charAt(0)))
                                    .limit(PACKAGE_DEPTH)
                                    .collect(Collectors.joining(".")),
                            1.0,
                            Double::sum);
                    methods.merge(caller, 1.0, Double::sum);
                    ours.merge(
                            stack.stream()
                                    .filter(method -> method.startsWith("io.streamhouse."))
                                    .findFirst()
                                    .orElse("(none)"),
                            1.0,
                            Double::sum);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        print("Java samples by thread group", threads);
        print("Java samples by package, with the JDK counted to its caller", packages);
        print("The same by method", methods);
        print("Java samples by the nearest method of Streamhouse", ours);
    }

    private static void print(String title, Map<String, Double> costs) {
        double total = costs.values().stream().mapToDouble(Double::doubleValue).sum();
        System.err.println("    " + title + ", of " + Report.figure(total, ""));
        costs.entrySet().stream()
                .filter(cost -> cost.getValue() > 0 && cost.getValue() >= total / 100)
                .sorted(Map.Entry.<String, Double>comparingByValue().reversed())
                .limit(TOP)
                .forEach(cost -> System.err.printf(
                        Locale.ROOT, "      %3.0f%% %s%n", 100 * cost.getValue() / total, cost.getKey()));
    }
}
