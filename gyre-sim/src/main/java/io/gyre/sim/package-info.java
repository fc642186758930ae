/**
 * Runs real servers and clients on named hosts, on one thread, from one seed, so that any failure can be replayed.
 *
 * <p>A {@link io.gyre.sim.Simulation} holds the clock and the network, each {@link io.gyre.sim.Host} hands out event
 * loop groups, and {@link io.gyre.sim.Faults} says how unkind the network is. {@link io.gyre.sim.SimulationTest} runs a
 * JUnit test over many seeds, and a {@link io.gyre.sim.Harness} tests one pipeline alone.
 *
 * <p>The code under test must be handed its group, take time and randomness from its loop, and start no thread.
 * Everything here is for the simulation's one thread: the test's body, and the callbacks that it drives.
 */
@NullMarked
package io.gyre.sim;

import org.jspecify.annotations.NullMarked;
