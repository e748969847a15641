package io.streamhouse.sandbox;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Finds a server's programs on this machine, or installs them on it. */
final class Installer {
    private static final Duration INSTALL_LIMIT = Duration.ofMinutes(20);

    private static final String UNPACK = """
            set -e
            mkdir -p "$2" && cd "$2"
            apt-get download "$1" || { apt-get update && apt-get download "$1"; }
            dpkg-deb --extract ./*.deb .
            rm ./*.deb
            """;

    private final Software software;
    private final Consumer<String> progress;

    Installer(Software software, Consumer<String> progress) {
        this.software = software;
        this.progress = progress;
    }

    Optional<Path> findOnMachine() {
        return Stream.concat(
                        Program.path().stream(), software.directories().stream().flatMap(Installer::expand))
                .filter(this::isUsable)
                .findFirst();
    }

    Optional<Path> fetchFromConda() {
        String name = software.condaPackage();
        if (name == null) {
            return Optional.empty();
        }
        Path folder = fetchedServers();
        Path prefix = folder.resolve(name.replaceAll("[^A-Za-z0-9.]+", "-"));
        Path complete = prefix.resolve(".complete");
        Path programs = prefix.resolve("bin");
        if (Files.exists(complete) && isUsable(programs)) {
            return Optional.of(programs);
        }
        Optional<Path> client = Stream.of("micromamba", "mamba", "conda")
                .flatMap(program -> Program.onPath(program).stream())
                .findFirst();
        if (client.isEmpty()) {
            return Optional.empty();
        }
        alone(() -> {
            if (!Files.exists(complete) || !isUsable(programs)) {
                progress.accept("Fetching " + name + " from conda-forge into " + prefix);
                // What is there was cut short, or was made for another path.
                install("rm", "-rf", "--", prefix.toString());
                install(
                        client.get().toString(),
                        "create",
                        "--yes",
                        "--quiet",
                        "--prefix",
                        prefix.toString(),
                        "--override-channels",
                        "--channel",
                        "conda-forge",
                        name);
                Files.createFile(complete);
            }
        });
        return Optional.of(programs).filter(this::isUsable);
    }

    /** Takes the programs out of Debian's package. Installing it would need root, and would start its service. */
    Optional<Path> unpackFromDebian(String name) {
        Path prefix = fetchedServers().resolve(name + "-debian");
        Path programs = prefix.resolve("usr/bin");
        alone(() -> {
            if (!isUsable(programs) && Program.onPath("apt-get").isPresent()) {
                progress.accept("Unpacking Debian's " + name + " into " + prefix);
                install("sh", "-c", UNPACK, "unpack", name, prefix.toString());
            }
        });
        return Optional.of(programs).filter(this::isUsable);
    }

    Optional<Path> installSystemPackages() {
        Optional<String> manager = packageManager();
        if (!ServerUser.replacesRoot() || manager.isEmpty()) {
            return Optional.empty();
        }
        List<String> command = installCommand(manager.get());
        alone(() -> {
            progress.accept("Running " + String.join(" ", command));
            if (manager.get().equals("apt-get")) {
                install("apt-get", "update");
            }
            install(command.toArray(String[]::new));
        });
        return findOnMachine();
    }

    private interface Installation {
        void run() throws IOException;
    }

    /** One at a time, also among processes. */
    private static synchronized void alone(Installation installation) {
        Path folder = fetchedServers();
        try (FileChannel lock = FileChannel.open(
                Files.createDirectories(folder).resolve(".lock"),
                StandardOpenOption.CREATE,
                StandardOpenOption.WRITE)) {
            lock.lock();
            installation.run();
        } catch (IOException e) {
            throw new SandboxException("could not write to " + folder, e);
        }
    }

    /** What the user can do when every way has failed. */
    String advice() {
        return "Install it"
                + packageManager()
                        .map(manager -> " (sudo " + String.join(" ", installCommand(manager)) + ")")
                        .orElse("")
                + " so that " + software.programs().get(0) + " is on the PATH"
                + (software.image() == null ? "" : ", or start Docker")
                + (software.condaPackage() == null ? "." : ", or install micromamba.");
    }

    private Optional<String> packageManager() {
        return software.systemPackages().keySet().stream()
                .sorted()
                .filter(name -> Program.onPath(name).isPresent())
                .findFirst();
    }

    private List<String> installCommand(String manager) {
        List<String> command =
                new ArrayList<>(manager.equals("apk") ? List.of(manager, "add") : List.of(manager, "install", "-y"));
        command.addAll(requireNonNull(software.systemPackages().get(manager)));
        return command;
    }

    private static void install(String... command) {
        Program.start(List.of(command), Map.of("DEBIAN_FRONTEND", "noninteractive"), "TERM")
                .finish(INSTALL_LIMIT);
    }

    private boolean isUsable(Path directory) {
        if (!software.programs().stream().allMatch(program -> Files.isExecutable(directory.resolve(program)))) {
            return false;
        }
        List<String> command = new ArrayList<>(software.versionCommand());
        command.set(0, directory.resolve(command.get(0)).toString());
        // Helm fails on a home that it may not read, as root's is to the user that servers run as.
        command.addAll(0, List.of("env", "HOME=/nonexistent"));
        return ServerUser.attempt(command)
                .filter(version -> software.acceptedVersion().matcher(version).find())
                .isPresent();
    }

    private static Path fetchedServers() {
        String checkout = System.getProperty("streamhouse.checkout", "");
        String cache = System.getenv().getOrDefault("XDG_CACHE_HOME", System.getProperty("user.home") + "/.cache");
        Path folder = (checkout.isEmpty() ? Path.of(cache, "streamhouse", "servers") : Path.of(checkout, ".servers"))
                .toAbsolutePath();
        Path existing = folder;
        while (!Files.exists(existing)) {
            existing = requireNonNull(existing.getParent());
        }
        // Root's home is closed to the user that servers run as.
        boolean reachable =
                ServerUser.attempt(List.of("test", "-x", existing.toString())).isPresent();
        return reachable ? folder : Path.of("/var/cache/streamhouse/servers");
    }

    /** The directories that match a pattern, highest version first. */
    private static Stream<Path> expand(String pattern) {
        Stream<Path> matches = Stream.of(Path.of("/"));
        for (Path element : Path.of(pattern)) {
            matches =
                    matches.filter(Files::isDirectory).flatMap(parent -> children(parent, element.toString()).stream());
        }
        return matches.sorted(Comparator.reverseOrder());
    }

    private static List<Path> children(Path parent, String glob) {
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(parent, glob)) {
            List<Path> children = new ArrayList<>();
            entries.forEach(children::add);
            return children;
        } catch (IOException e) {
            return List.of();
        }
    }
}
