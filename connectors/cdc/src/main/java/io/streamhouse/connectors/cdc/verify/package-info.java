/** Compares a replica with its source at one common point. */
package io.streamhouse.connectors.cdc.verify;
