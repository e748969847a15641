package io.streamhouse.sql.temporal;

import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.sql.SqlText;

/** One mention of a table to which a temporal clause applies. */
public final class Use {
    private final int number;
    private final Mention mention;
    private final Period period;
    private final boolean ownClause;
    private final int firstToken;

    Use(int number, Mention mention, Period period, boolean ownClause, int firstToken) {
        this.ownClause = ownClause;
        this.number = number;
        this.mention = mention;
        this.period = period;
        this.firstToken = firstToken;
    }

    /** As it is written. */
    public TableReference table() {
        return mention.reference();
    }

    public Period period() {
        return period;
    }

    /** What the rewritten query reads in its place. It keeps the table's name, by which the query may name its columns. */
    public TableReference view() {
        return new TableReference(made("view"), table().table());
    }

    /** Whether the clause may take its time from other rows. */
    public boolean mayDifferByRow() {
        return ownClause && period.kind() == Period.Kind.AS_OF;
    }

    Mention mention() {
        return mention;
    }

    int firstToken() {
        return firstToken;
    }

    /** The token after the table's name. */
    int endToken() {
        return firstToken + (table().schema() == null ? 1 : 3);
    }

    String quotedView() {
        return quoted("view") + "." + SqlText.name(table().table());
    }

    /** A name for something that the rewritten query has for this use alone. */
    String quoted(String what) {
        return SqlText.name(made(what));
    }

    private String made(String what) {
        return "$" + what + "$" + number;
    }
}
