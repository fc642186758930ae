package io.gyre.transport.posix;

/** The state of a feature that few sockets use. Each is for another kind of socket, so a socket has one at most. */
sealed interface SocketExtension permits FastOpenConnect, DatagramOffload, DescriptorPassing {}
