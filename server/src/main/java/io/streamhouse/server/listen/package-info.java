/** Where our own ports listen, and with which certificate. */
package io.streamhouse.server.listen;
