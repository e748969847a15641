package io.streamhouse.sandbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Programs of this machine, with a temporary directory. */
final class MachinePlace implements Place {
    private final Path programs;
    private final List<String> prefix = ServerUser.prefix();
    private final TemporaryDirectory directory = new TemporaryDirectory("streamhouse-sandbox-");

    MachinePlace(Path programs) {
        this.programs = programs;
        try {
            handOver(directory.path());
        } catch (IOException e) {
            directory.close();
            throw new SandboxException("Could not give " + directory.path() + " to the user " + ServerUser.NOBODY, e);
        }
    }

    private static void handOver(Path path) throws IOException {
        if (ServerUser.replacesRoot()) {
            Files.setOwner(
                    path,
                    path.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(ServerUser.NOBODY));
        }
    }

    @Override
    public List<String> prefix() {
        return prefix;
    }

    @Override
    public String locate(String program) {
        Path path = programs.resolve(program);
        return Files.isExecutable(path) ? path.toString() : program;
    }

    @Override
    public String directory() {
        return directory.path().toString();
    }

    @Override
    public String listenAddress() {
        return Sandbox.HOST;
    }

    @Override
    public void write(String name, String text) {
        try {
            handOver(Files.writeString(directory.path().resolve(name), text));
        } catch (IOException e) {
            throw new SandboxException("Could not write " + name + " in " + directory.path(), e);
        }
    }

    @Override
    public void close() {
        directory.close();
    }
}
