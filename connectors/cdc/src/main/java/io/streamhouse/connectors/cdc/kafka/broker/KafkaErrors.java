package io.streamhouse.connectors.cdc.kafka.broker;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Says what the client's failures mean to a user. */
public final class KafkaErrors {
    private KafkaErrors() {}

    /** The result has no cause, since the client's messages may quote its settings. */
    public static StreamhouseException explain(KafkaUrl url, Throwable failure) {
        return explain(url, failure, "read");
    }

    static StreamhouseException explain(KafkaUrl url, Throwable failure, String used) {
        StreamhouseException refusal = url.guard().refusal();
        if (refusal != null) {
            return refusal;
        }
        String detail = url.scrub(StreamhouseException.describe(failure));
        String kafka = "Kafka at " + url.servers();
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof SslAuthenticationException) {
                return new StreamhouseException(
                        ErrorCode.SOURCE_UNREACHABLE,
                        "TLS with " + kafka + " failed: " + detail,
                        "Give its certificate authority as ssl.truststore.location in the URL, and use a host name that its certificate has.");
            }
            if (cause instanceof AuthenticationException) {
                return new StreamhouseException(
                        ErrorCode.SOURCE_AUTHENTICATION_FAILED,
                        kafka + " did not accept the login: " + detail,
                        "Check the user, the password and sasl.mechanism in the URL.");
            }
            if (cause instanceof AuthorizationException) {
                return new StreamhouseException(
                        ErrorCode.SOURCE_MISCONFIGURED,
                        kafka + " does not let this user read the topic " + url.topic(),
                        "Allow the user Read and Describe on the topic.");
            }
            if (cause instanceof UnknownTopicOrPartitionException || cause instanceof InvalidTopicException) {
                return new StreamhouseException(
                        ErrorCode.SOURCE_UNREACHABLE,
                        kafka + " has no topic " + url.topic(),
                        "Check its name, or create it: a source never does.");
            }
            if (cause instanceof TimeoutException) {
                return new StreamhouseException(
                        ErrorCode.SOURCE_UNREACHABLE,
                        kafka + " did not answer over " + url.protocol(),
                        "Check that its brokers run, that security.protocol is the listener's, and that the addresses they advertise can be reached from here.");
            }
        }
        return new StreamhouseException(
                ErrorCode.SOURCE_MISCONFIGURED,
                kafka + " cannot be " + used + ": " + detail,
                "Check the settings in the URL; the files that they name are read on the server.");
    }
}
