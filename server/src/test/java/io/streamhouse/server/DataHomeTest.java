package io.streamhouse.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sandbox.Ports;
import io.streamhouse.server.config.Config;
import io.streamhouse.server.roles.RoleName;
import io.streamhouse.server.roles.RoleProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class DataHomeTest {
    @TempDir
    private Path folder;

    @ParameterizedTest
    @EnumSource(RoleName.class)
    void everyRoleRefusesANewerDirectoryAndLeavesItAsItIs(RoleName role) throws IOException {
        Files.writeString(folder.resolve(DirectoryMark.FILE), "{\"format\": 2, \"roles\": []}");
        Files.createDirectories(folder.resolve("tmp/kept"));

        assertThatThrownBy(() -> RoleProcess.start(role, Config.load(null, Map.of()), folder, Ports.freeRange(20)))
                .isInstanceOfSatisfying(
                        StreamhouseException.class,
                        failure -> assertThat(failure.code()).isEqualTo(ErrorCode.FORMAT_TOO_NEW))
                .hasMessageContaining("has format 2, and this release reads up to 1");
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder(DirectoryMark.FILE, "tmp");
        assertThat(folder.resolve("tmp/kept")).exists();
    }

    @Test
    void aDirectoryStaysWithItsRole() throws IOException {
        DataHome.lock(folder, "tablet").close();

        assertThatThrownBy(() -> DataHome.lock(folder, "zookeeper"))
                .hasMessageContaining("of the role tablet, not of zookeeper");
        DataHome.lock(folder, "tablet").close();
    }

    @Test
    void oneWithAnEmbeddedHotTierStaysAtItsPath() throws IOException {
        for (String role : List.of(DirectoryMark.SERVER, "tablet")) {
            DataHome.lock(folder.resolve(role), role).close();
            Files.createDirectory(folder.resolve(role + "/fluss"));
            Files.move(folder.resolve(role), folder.resolve(role + "-moved"));
        }

        DataHome.lock(folder.resolve("tablet-moved"), "tablet").close();
        assertThatThrownBy(() -> DataHome.lock(folder.resolve("server-moved"), DirectoryMark.SERVER))
                .hasMessageContaining("was made at " + folder.toRealPath().resolve("server"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{", "[]", "{\"format\": 1}"})
    void aDamagedMarkIsNotTakenForNone(String text) throws IOException {
        Files.writeString(folder.resolve(DirectoryMark.FILE), text);

        assertThatThrownBy(() -> DataHome.lock(folder, "tablet")).hasMessageContaining("is damaged");
    }
}
