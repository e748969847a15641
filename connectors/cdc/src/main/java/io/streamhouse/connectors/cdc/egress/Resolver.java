package io.streamhouse.connectors.cdc.egress;

import java.net.InetAddress;
import java.net.UnknownHostException;

/** Finds the addresses of a name. */
public interface Resolver {
    Resolver SYSTEM = InetAddress::getAllByName;

    InetAddress[] addresses(String name) throws UnknownHostException;
}
