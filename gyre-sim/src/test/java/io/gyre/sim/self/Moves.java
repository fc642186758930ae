package io.gyre.sim.self;

import io.gyre.channel.Channel;
import io.gyre.loop.EventLoop;
import java.util.ArrayList;
import java.util.List;

/** Moves channels at random moments, whatever else they are doing, and also while the run ends. */
final class Moves {
    private static final int MOST_IN_A_ROW = 60;

    private Moves() {}

    static void wander(Script script, Channel<?> channel) {
        if (script.moves) {
            wander(script, channel, script.random.nextInt(MOST_IN_A_ROW));
        }
    }

    private static void wander(Script script, Channel<?> channel, int left) {
        if (left > 0 && channel.isOpen()) {
            script.soon(() -> {
                moveAnywhere(script, channel);
                wander(script, channel, left - 1);
            });
        }
    }

    static void moveAnywhere(Script script, Channel<?> channel) {
        if (!channel.isOpen() && script.isOver()) {
            return;
        }
        List<EventLoop> loops = new ArrayList<>();
        channel.loop().parent().forEach(loops::add);
        var moved = script.track("a move", channel.moveTo(script.any(loops)));
        if (script.chance(0.03)) {
            script.soon(() -> moved.cancel(false));
        }
    }
}
