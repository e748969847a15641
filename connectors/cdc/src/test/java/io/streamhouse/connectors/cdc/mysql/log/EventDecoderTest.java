package io.streamhouse.connectors.cdc.mysql.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class EventDecoderTest {
    private static final long NEAR_WRAP = 0xffff_fff0L;

    private final List<LogMessage> messages = new ArrayList<>();
    private final EventDecoder decoder =
            new EventDecoder(new LogPlace("binlog.000007", NEAR_WRAP, 0), (message, bytes) -> messages.add(message));

    private static byte[] event(int type, long next, byte... body) {
        ByteBuffer event = ByteBuffer.allocate(19 + body.length + 4).order(ByteOrder.LITTLE_ENDIAN);
        event.putInt(1234)
                .put((byte) type)
                .putInt(1)
                .putInt(event.capacity())
                .putInt((int) next)
                .putShort((short) 0)
                .put(body);
        CRC32 sum = new CRC32();
        sum.update(event.array(), 0, event.position());
        return event.putInt((int) sum.getValue()).array();
    }

    @BeforeEach
    void describeAFileWithChecksums() throws IOException, InterruptedException {
        decoder.accept(event(15, 0, (byte) 1));
    }

    @Test
    void offsetsGoOnPastFourGibibytes() throws IOException, InterruptedException {
        decoder.accept(event(16, NEAR_WRAP + 31, new byte[8]));
        assertThat(messages).endsWith(new LogMessage.Reached(new LogPlace("binlog.000007", NEAR_WRAP + 31, 1234)));
    }

    @Test
    void anEventThatIsNotKnownIsNeverPassedOver() throws IOException, InterruptedException {
        decoder.accept(event(99, NEAR_WRAP + 23));
        assertThat(messages).hasAtLeastOneElementOfType(LogMessage.Gap.class);
    }

    @Test
    void aDamagedEventEndsTheReading() {
        byte[] damaged = event(16, 0, new byte[8]);
        damaged[20]++;
        assertThatThrownBy(() -> decoder.accept(damaged)).hasMessageContaining("damaged");
    }

    @Test
    void positionsGrowWhenAnotherLogTakesOver() {
        long last = new LogPlace("binlog.000900", 5_000_000_000L, 0).position(0);
        LogPlace first = new LogPlace("other.2000000000", 4, 0);
        assertThat(first.position(first.shiftPast(last))).isGreaterThan(last);
    }
}
