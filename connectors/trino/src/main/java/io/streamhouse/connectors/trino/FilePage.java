package io.streamhouse.connectors.trino;

import io.trino.spi.Page;
import io.trino.spi.block.ArrayBlock;
import io.trino.spi.block.Block;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.connector.SourcePage;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.ObjLongConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Some rows of a page of a lake file. A column is decoded only if Trino asks for it. */
final class FilePage implements SourcePage {
    private final SourcePage stored;
    private final List<FileColumn> columns;
    private final Output output;
    private final @Nullable Block[] blocks;
    private final BitSet checked = new BitSet();
    private int @Nullable [] positions;

    /** The stored page has a channel for each column that the file has. Without positions, this has all its rows. */
    FilePage(SourcePage stored, int @Nullable [] positions, List<FileColumn> columns, Output output) {
        this.stored = stored;
        this.positions = positions;
        this.columns = columns;
        this.output = output;
        this.blocks = new Block[columns.size()];
    }

    @Override
    public Block getBlock(int channel) {
        if (!checked.get(channel)) {
            output.check(channel, this::load);
            checked.set(channel);
        }
        return load(channel);
    }

    private Block load(int channel) {
        Block block = blocks[channel];
        if (block == null) {
            FileColumn column = columns.get(channel);
            block = column.field() == null
                    ? column.constant(getPositionCount())
                    : column.convert(select(stored.getBlock(storedChannel(channel))));
            blocks[channel] = block;
        }
        return block;
    }

    private int storedChannel(int channel) {
        int before = 0;
        for (int index = 0; index < channel; index++) {
            before += columns.get(index).field() == null ? 0 : 1;
        }
        return before;
    }

    /** Values of a fixed width are copied, which costs less than reaching them through a dictionary later. */
    private Block select(Block block) {
        if (positions == null) {
            return block;
        }
        return block instanceof ValueBlock && !(block instanceof VariableWidthBlock || block instanceof ArrayBlock)
                ? block.copyPositions(positions, 0, positions.length)
                : block.getPositions(positions, 0, positions.length);
    }

    @Override
    public void selectPositions(int[] selected, int offset, int size) {
        int[] next = Arrays.copyOfRange(selected, offset, offset + size);
        if (positions != null) {
            for (int index = 0; index < size; index++) {
                next[index] = positions[next[index]];
            }
        }
        positions = next;
        for (int channel = 0; channel < blocks.length; channel++) {
            Block block = blocks[channel];
            blocks[channel] = block == null ? null : block.getPositions(selected, offset, size);
        }
    }

    @Override
    public Page getPage() {
        return getColumns(IntStream.range(0, blocks.length).toArray());
    }

    @Override
    public int getPositionCount() {
        return positions == null ? stored.getPositionCount() : positions.length;
    }

    @Override
    public int getChannelCount() {
        return blocks.length;
    }

    @Override
    public long getSizeInBytes() {
        return stored.getSizeInBytes();
    }

    @Override
    public long getRetainedSizeInBytes() {
        return loaded().mapToLong(Block::getRetainedSizeInBytes).sum();
    }

    @Override
    public void retainedBytesForEachPart(ObjLongConsumer<Object> consumer) {
        loaded().forEach(block -> block.retainedBytesForEachPart(consumer));
    }

    private Stream<Block> loaded() {
        return Arrays.stream(blocks).filter(Objects::nonNull);
    }
}
