package io.streamhouse.connectors.cdc.mysql;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ingest.SourceSpec;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.cdc.egress.Egress;
import io.streamhouse.connectors.cdc.mysql.connection.MySqlErrors;
import io.streamhouse.connectors.cdc.mysql.connection.MySqlLink;
import io.streamhouse.connectors.cdc.mysql.connection.MySqlUrl;
import io.streamhouse.connectors.cdc.mysql.shape.MySqlShapes;
import io.streamhouse.connectors.cdc.mysql.value.SourceColumn;
import io.streamhouse.connectors.cdc.verify.Bracket;
import io.streamhouse.connectors.cdc.verify.TableReader;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads a table for VERIFY. The server converts the text and spells the labels, so no decoder of the copy or the log takes part. */
final class MySqlTableReader implements TableReader {
    private static final long POLL_MILLIS = 10;

    private final Egress egress;
    private final SourceSpec source;
    private final Supplier<Optional<String>> bookmark;

    MySqlTableReader(SourceSpec source, Supplier<Optional<String>> bookmark, Egress egress) {
        this.egress = egress;
        this.source = source;
        this.bookmark = bookmark;
    }

    @Override
    public Bracket read(
            TableName table, List<Column> columns, Consumer<@Nullable Object[]> rows, Runnable checkCancelled) {
        MySqlUrl url = MySqlUrl.parse(source.url(), egress);
        MySqlServer server = new MySqlServer(
                url, Bookmark.parse(bookmark.get().orElseThrow(() -> new Changed("its source has no cut"))));
        TableName name = new TableName(url.database(), table.table());
        try (MySqlLink link = server.open(MySqlServer.PATIENCE);
                ReadViews views = new ReadViews(server, link, name, () -> {
                    checkCancelled.run();
                    TimeUnit.MILLISECONDS.sleep(POLL_MILLIS);
                })) {
            ReadView view = views.open();
            Map<String, SourceColumn> inSource =
                    MySqlShapes.one(link, name)
                            .orElseThrow(() -> new Changed("the source has no such table"))
                            .columns()
                            .stream()
                            .collect(Collectors.toMap(SourceColumn::name, column -> column));
            TableReader.requireColumns(columns, List.copyOf(inSource.keySet()), List.copyOf(inSource.keySet()));
            String selected = columns.stream()
                    .map(column -> selected(requireNonNull(inSource.get(column.name()))))
                    .collect(Collectors.joining(", "));
            link.stream("SELECT " + selected + " FROM " + MySqlLink.quote(name), row -> {
                checkCancelled.run();
                if (views.blocksDdl()) {
                    throw new Changed("a statement waited for it while it was read");
                }
                @Nullable Object[] values = new Object[columns.size()];
                for (int index = 0; index < values.length; index++) {
                    DataType type = columns.get(index).type();
                    values[index] = type == DataType.Primitive.BLOB
                            ? row.getBytes(index + 1)
                            : value(type, row.getString(index + 1));
                }
                rows.accept(values);
            });
            return new Bracket(view.seen(), view.position());
        } catch (SQLException e) {
            throw MySqlErrors.isOutage(e) ? MySqlErrors.explain(url, e) : new Changed(MySqlErrors.message(e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted while reading " + name, e);
        }
    }

    private static String selected(SourceColumn column) {
        String name = MySqlLink.quote(column.name());
        return switch (column.family()) {
            case INTEGER, YEAR, BIT, DECIMAL -> name + " + 0";
            case FLOAT, DOUBLE -> name + " / 1e0";
            case DATE, DATETIME, TIMESTAMP, TIME -> "CONCAT(" + name + ")";
            case TEXT, ENUM, SET, JSON, BINARY, GEOMETRY -> name;
        };
    }

    private static @Nullable Object value(DataType type, @Nullable String text) {
        if (text == null || type == DataType.Primitive.VARCHAR) {
            return text;
        }
        try {
            return !(type instanceof DataType.Primitive primitive)
                    ? new BigDecimal(text)
                    : switch (primitive) {
                        case BOOLEAN -> !text.equals("0");
                        case REAL, DOUBLE -> Double.valueOf(text);
                        case DATE ->
                            isZero(text)
                                    ? null
                                    : Math.toIntExact(LocalDate.parse(text).toEpochDay());
                        case TIME -> LocalTime.parse(text).getLong(ChronoField.MICRO_OF_DAY);
                        case TIMESTAMP, TIMESTAMPTZ ->
                            isZero(text) ? null : micros(LocalDateTime.parse(text.replace(' ', 'T')));
                        default -> new BigDecimal(text);
                    };
        } catch (DateTimeException | NumberFormatException e) {
            // No value of the type equals a text, so the row differs.
            return text;
        }
    }

    private static boolean isZero(String text) {
        return text.matches("[-0:. ]+");
    }

    private static long micros(LocalDateTime time) {
        return TimeUnit.SECONDS.toMicros(time.toEpochSecond(ZoneOffset.UTC))
                + time.getLong(ChronoField.MICRO_OF_SECOND);
    }
}
