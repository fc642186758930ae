/**
 * The io_uring transport, for Linux 6.1 and later. {@link io.gyre.transport.uring.UringNetwork} is the way in.
 *
 * <p>Sockets only note what they want. Once a turn the driver compares that with the requests that the kernel has,
 * queues the difference behind the turn's sends, and makes one {@code io_uring_enter} that submits and waits.
 *
 * <p>No send ever waits in the kernel, so the only memory that the kernel holds between turns is the receive buffers.
 */
package io.gyre.transport.uring;
