/** Where the server may connect on a user's word. */
package io.streamhouse.connectors.cdc.egress;
