package io.gyre.contract;

import io.gyre.channel.Channel;
import io.gyre.loop.EventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Moves a channel round its group's loops, each move straight after the last, until it closes. */
public final class Wanderer {
    private final Channel<?> channel;
    private final AtomicInteger moves = new AtomicInteger();

    public Wanderer(Channel<?> channel) {
        this.channel = channel;
        moveOn();
    }

    /** The loop that follows a channel's in its group. */
    public static EventLoop nextLoop(Channel<?> channel) {
        EventLoop here = channel.loop();
        List<EventLoop> loops = new ArrayList<>();
        here.parent().forEach(loops::add);
        return loops.get((loops.indexOf(here) + 1) % loops.size());
    }

    /** Waits until the channel has been on every loop of a group of two, from now on. */
    public void awaitMoves() {
        int before = moves.get();
        Rig.until(channel + " has moved", () -> moves.get() > before + 2);
    }

    private void moveOn() {
        channel.moveTo(nextLoop(channel)).addListener(moved -> {
            if (moved.isSuccess()) {
                moves.incrementAndGet();
            }
            if (channel.isOpen()) {
                moveOn();
            }
        });
    }
}
