package io.streamhouse.connectors.cdc.capture;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.Notice;
import io.streamhouse.catalog.table.TableSchema;
import java.util.List;

/**
 * How a table's rows arrive. It is kept in the catalog between writers, as JSON with a {@code format} version.
 *
 * @param <S> the source's kind of shape
 * @param <M> the implementing type
 */
public interface Mapping<S extends Shape, M extends Mapping<S, M>> {
    /** Reads the JSON, unless its format is past the newest given. */
    static <M> M fromMemo(String memo, int newestFormat, Class<M> type) {
        if (Json.read(memo, JsonNode.class).path("format").asInt() > newestFormat) {
            throw new StreamhouseException(
                    ErrorCode.FORMAT_TOO_NEW,
                    "A newer Streamhouse has described this source's tables",
                    "Run that version.");
        }
        return Json.read(memo, type);
    }

    /** Whether the shape is the same table as this one's, with the same name, columns and key. */
    boolean sameStructure(S other);

    M with(S next);

    /** With the column as text. */
    M with(UnfitColumnException unfit);

    /** The catalog gives the columns their ids. */
    TableSchema schema();

    List<Notice> notices();
}
