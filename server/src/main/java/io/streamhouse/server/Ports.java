package io.streamhouse.server;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;

/** A server's ports, as offsets from the first. */
public record Ports(int first) {
    private static final int COUNT = 20;

    public Ports {
        if (first < 1 || first > 65_536 - COUNT) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "Port " + first + " and the " + (COUNT - 1) + " after it are not all ports",
                    "Choose one from 1024 to 65516.");
        }
    }

    int postgres() {
        return first + 1;
    }

    int flight() {
        return first + 2;
    }

    public int gateway() {
        return first + 3;
    }

    int flinkWeb() {
        return first + 4;
    }

    int redis() {
        return first + 5;
    }

    int internalHttp() {
        return first + 6;
    }

    /** Where a leader of several servers runs the protocol, behind the relays of them all. */
    int internalPostgres() {
        return first + 7;
    }

    int internalFlight() {
        return first + 8;
    }

    int internalRedis() {
        return first + 9;
    }

    int fluss() {
        return first + 10;
    }
}
