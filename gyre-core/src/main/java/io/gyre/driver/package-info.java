/**
 * The one seam between Gyre and a network, shaped like completions. Every driver keeps these rules.
 *
 * <ol>
 *   <li>Reading is a standing request. The driver supplies memory when data arrives, so an idle socket holds none.
 *       Data, or a connection, may still arrive after a stop; the listener keeps it.
 *   <li>One send is in flight for a socket. It may finish at once. Until it finishes, its memory is the driver's.
 *   <li>Events fire only from {@link io.gyre.driver.Driver#dispatch()}, never from inside a call down. Listeners may
 *       call down from an event. What one throws, or the work for one socket, costs that socket and never the driver.
 *   <li>Closing has two phases: {@code closed} fires once, last, after the kernel has returned everything.
 *   <li>What the kernel hands back to name a socket is a slot and a generation, never a bare descriptor.
 *   <li>Each read and accept loop has a budget.
 *   <li>Errors leave as JDK exceptions that name the operation and the address.
 *   <li>A ready socket finishes connecting, then writes, then reads.
 *   <li>A socket exists before it has a loop. Until it is attached, one thread at a time may use it; from then on only
 *       its loop.
 * </ol>
 */
package io.gyre.driver;
