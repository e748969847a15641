package io.streamhouse.sandbox;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A server's programs, a throw-away directory and some free ports. Nothing in it outlives this JVM. */
public final class Sandbox implements AutoCloseable {
    /** Where clients reach a server. */
    public static final String HOST = "127.0.0.1";

    private static final String WAYS_VARIABLE = "STREAMHOUSE_SERVERS_FROM";
    private static final String ALL_WAYS = "machine,docker,conda,system";

    private final Place place;
    private final int firstPort;
    private final Deque<Program> started = new ArrayDeque<>();

    private Sandbox(Place place, int firstPort) {
        this.place = place;
        this.firstPort = firstPort;
    }

    /** Finds or fetches the software, telling {@code progress} of anything slow. */
    public static Sandbox open(Software software, int portCount, Consumer<String> progress) {
        return open(software, portCount, progress, System.getenv().getOrDefault(WAYS_VARIABLE, ALL_WAYS));
    }

    static Sandbox open(Software software, int portCount, Consumer<String> progress, String ways) {
        int firstPort = Ports.freeRange(portCount);
        Installer installer = new Installer(software, progress);
        StringBuilder failures = new StringBuilder();
        for (String way : ways.strip().split("\\s*,\\s*", -1)) {
            try {
                Optional<Place> place =
                        switch (way) {
                            case "machine" -> installer.findOnMachine().map(MachinePlace::new);
                            case "docker" -> container(software.image(), firstPort, portCount, progress);
                            case "conda" -> installer.fetchFromConda().map(MachinePlace::new);
                            case "system" -> installer.installSystemPackages().map(MachinePlace::new);
                            default -> throw new SandboxException(WAYS_VARIABLE + " takes only " + ALL_WAYS);
                        };
                if (place.isPresent()) {
                    return new Sandbox(place.get(), firstPort);
                }
            } catch (SandboxException e) {
                failures.append(" (")
                        .append(way)
                        .append(": ")
                        .append(e.getMessage())
                        .append(')');
            }
        }
        throw new SandboxException(software.name() + " is needed and was not found. " + installer.advice() + failures);
    }

    private static Optional<Place> container(
            @Nullable String image, int firstPort, int portCount, Consumer<String> progress) {
        if (image == null || !ContainerPlace.isDockerRunning()) {
            return Optional.empty();
        }
        progress.accept("Starting the image " + image + " in Docker");
        return Optional.of(new ContainerPlace(image, firstPort, portCount));
    }

    public int port(int index) {
        return firstPort + index;
    }

    /** The address for a server to bind, so that it is reached at {@link #HOST} and from nowhere else. */
    public String listenAddress() {
        return place.listenAddress();
    }

    /** A path in the throw-away directory, as the programs see it. */
    public String path(String name) {
        return place.directory() + "/" + name;
    }

    String locate(String program) {
        return place.locate(program);
    }

    /** Writes a file for the programs and returns its path as they see it. */
    public String write(String name, String text) {
        place.write(name, text);
        return path(name);
    }

    /** Starts one of the software's programs, which gets {@code lastSignal} when it, the sandbox or the JVM is closed. */
    public synchronized Program start(
            String program, List<String> arguments, Map<String, String> environment, String lastSignal) {
        List<String> command = new ArrayList<>(List.of("env", "HOME=" + place.directory()));
        environment.forEach((name, value) -> command.add(name + "=" + value));
        command.add(place.locate(program));
        command.addAll(arguments);
        started.removeIf(earlier -> !earlier.isAlive());
        Program running = Program.start(place.prefix(), program, command, Map.of(), lastSignal);
        started.push(running);
        return running;
    }

    @Override
    public synchronized void close() {
        try {
            while (!started.isEmpty()) {
                started.pop().close();
            }
        } finally {
            place.close();
        }
    }
}
