package io.streamhouse.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports.Binding;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.images.builder.Transferable;

/**
 * An idle container in which programs are started one by one, so that a server can restart with its data and its port.
 * Testcontainers removes it when this JVM ends.
 */
final class ContainerPlace implements Place {
    private static final String DIRECTORY = "/tmp/sandbox";

    private final GenericContainer<?> container;

    ContainerPlace(String image, int firstPort, int portCount) {
        List<PortBinding> bindings = IntStream.range(firstPort, firstPort + portCount)
                .mapToObj(port -> new PortBinding(Binding.bindIpAndPort(Sandbox.HOST, port), ExposedPort.tcp(port)))
                .toList();
        container = new GenericContainer<>(image);
        container.withCreateContainerCmdModifier(create -> {
            create.withEntrypoint("sleep")
                    .withCmd("2147483647")
                    .withExposedPorts(
                            bindings.stream().map(PortBinding::getExposedPort).toList());
            requireNonNull(create.getHostConfig())
                    .withInit(true)
                    .withShmSize(1L << 30)
                    .withPortBindings(bindings);
        });
        try {
            container.start();
            Program.start(prefix(), "mkdir", List.of("mkdir", DIRECTORY), Map.of(), "KILL")
                    .finish(Duration.ofMinutes(1));
        } catch (RuntimeException e) {
            container.stop();
            throw new SandboxException("could not run the image " + image, e);
        }
    }

    static boolean isDockerRunning() {
        return Program.onPath("docker").isPresent()
                && DockerClientFactory.instance().isDockerAvailable();
    }

    @Override
    public List<String> prefix() {
        return List.of("docker", "exec", "--interactive", "--user", ServerUser.NOBODY, container.getContainerId());
    }

    @Override
    public String locate(String program) {
        return program;
    }

    @Override
    public String directory() {
        return DIRECTORY;
    }

    @Override
    public String listenAddress() {
        return "0.0.0.0";
    }

    @Override
    public void write(String name, String text) {
        container.copyFileToContainer(Transferable.of(text.getBytes(UTF_8)), DIRECTORY + "/" + name);
    }

    @Override
    public void close() {
        container.stop();
    }
}
