package io.streamhouse.storage.lake.paimon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.storage.lake.TableModel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Example;

/** A table that format version 1 wrote, kept in the test resources, stays readable and writable. */
class PaimonFormatTest extends PaimonFixture {
    private static final String GOLDEN = "src/test/resources/paimon/version-1";

    @Example
    void aVersionOneTableGoesOn() throws IOException {
        String pointer = copyGoldenTable();
        warehouse.pointers().swapPointer(target.id(), null, pointer);
        restart();
        TableModel cold = TableModel.generationAfter(
                null, TableModel.SIMPLE, TableModel.simpleRows(IntStream.range(0, 30), "first "));
        model = cold.with(
                TableModel.simpleRows(IntStream.of(1, 40), "second "), TableModel.simpleRows(IntStream.of(2), ""));
        assertHolds(table.state().cold(), cold);
        assertCurrent();
        update(IntStream.of(3, 40));
        complete(table.planCold());
        assertCurrent();
    }

    @Example
    void aNewerVersionIsRefused() throws IOException {
        fill(1);
        Path snapshot = Path.of(storedNames("/snapshot-1").get(0));
        Files.writeString(snapshot, Files.readString(snapshot).replace("version\" : \"1\"", "version\" : \"2\""));
        assertTooNew(() -> createLake(warehouse).scan(target, warm()));
        String pointer = warehouse.pointers().pointer(target.id());
        warehouse.pointers().swapPointer(target.id(), pointer, "{\"version\":2,\"snapshot\":[]}");
        assertTooNew(() -> lake.open(target));
    }

    private static void assertTooNew(Runnable action) {
        assertThatThrownBy(action::run)
                .isInstanceOfSatisfying(
                        StreamhouseException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.FORMAT_TOO_NEW));
    }

    private String copyGoldenTable() throws IOException {
        Path golden = Path.of(GOLDEN);
        try (Stream<Path> all = Files.walk(golden)) {
            for (Path file : all.filter(Files::isRegularFile).toList()) {
                files.replace(warehouse.folder(target) + "/" + golden.relativize(file), Files.readAllBytes(file));
            }
        }
        return Files.readString(golden.resolve("pointer.json"));
    }
}
