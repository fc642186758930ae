/**
 * One socket's life, in bytes: connections, and the accepting, dialling and datagram sockets beside them. Nothing here
 * knows of handlers or stages. {@link io.gyre.connection.ConnectionState} is the state machine, and {@link
 * io.gyre.connection.Connection} drives it.
 */
@NullMarked
package io.gyre.connection;

import org.jspecify.annotations.NullMarked;
