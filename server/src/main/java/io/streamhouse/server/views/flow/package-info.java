/** Runs a view's plan: changes of its tables go in, and changes of its rows come out. It needs no server. */
package io.streamhouse.server.views.flow;
