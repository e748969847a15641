package io.streamhouse.server.fluss;

import io.streamhouse.sql.Result;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.fluss.server.replica.Replica;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LoggingException;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.config.LoggerConfig;
import org.apache.logging.log4j.core.filter.AbstractFilter;

/**
 * When a new leader has failed five times to restore a table's rows, Fluss logs it and serves whatever it has, which may be no rows.
 * That line of the log is the only sign, so it is made to fail the take-over, and the coordinator turns to another replica.
 */
final class HalfOpenTables extends AbstractFilter {
    private static final Pattern LAST_FAILURE =
            Pattern.compile("Fail to init kv tablet for bucket (.*), retrying for 5 times");

    private HalfOpenTables() {}

    static void refuse() {
        LoggerContext context = LoggerContext.getContext(false);
        LoggerConfig logger = new LoggerConfig(Replica.class.getName(), Level.WARN, true);
        logger.addFilter(new HalfOpenTables());
        context.getConfiguration().addLogger(logger.getName(), logger);
        context.updateLoggers();
    }

    @Override
    public Result filter(LogEvent event) {
        Matcher failure = LAST_FAILURE.matcher(event.getMessage().getFormattedMessage());
        if (failure.matches()) {
            // The one kind that Log4j lets through to its caller.
            throw new LoggingException("The rows of " + failure.group(1) + " cannot be restored");
        }
        return Result.NEUTRAL;
    }
}
