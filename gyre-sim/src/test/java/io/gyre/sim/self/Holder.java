package io.gyre.sim.self;

import io.gyre.buffer.Buffer;
import io.gyre.channel.ByteFilter;
import io.gyre.channel.StageContext;
import io.gyre.loop.EventLoop;
import java.time.Duration;
import java.util.List;

/** A filter that changes no byte, and uses every power that a stage has: it holds writes and input, and delays a close. */
final class Holder implements ByteFilter {
    private enum Habit {
        PASSES,
        BATCHES,
        HOLDS
    }

    private final Party party;
    private final Script script;
    private final Habit habit;
    private Buffer held;
    private EventLoop loop;
    private boolean running;
    private boolean ended;
    private boolean releasePlanned;

    Holder(Party party) {
        this.party = party;
        script = party.script;
        habit = script.any(List.of(Habit.values()));
    }

    private void callback(String name, Runnable body) {
        party.check(!running, "a stage's " + name + " ran inside another of its callbacks");
        party.check(!ended, "a stage's " + name + " came after its last callback");
        party.check((held == null) == name.equals("onOpen"), "a stage's " + name + " was out of order with onOpen");
        loop = held != null && !name.equals("onMove") ? loop : EventLoop.current();
        party.check(loop.inEventLoop(), "a stage's " + name + " ran on a loop that onMove had not announced");
        running = true;
        party.stagesRunning++;
        try {
            body.run();
        } finally {
            party.stagesRunning--;
            running = false;
        }
    }

    @Override
    public void onOpen(StageContext<Buffer, Buffer> context) {
        callback("onOpen", () -> held = context.newBuffer());
        party.openStages++;
    }

    @Override
    public void onMessage(StageContext<Buffer, Buffer> context, Buffer bytes) {
        callback("onMessage", () -> {
            boolean inPart = habit != Habit.PASSES && script.chance(0.3);
            context.deliver(inPart ? new Buffer().write(bytes, script.part(bytes.size())) : bytes);
            if (script.chance(0.02)) {
                party.write();
            }
        });
    }

    @Override
    public void onWrite(StageContext<Buffer, Buffer> context, Buffer bytes) {
        callback("onWrite", () -> {
            if (habit == Habit.PASSES) {
                context.write(bytes);
                return;
            }
            context.hold(bytes.size());
            held.write(bytes);
            if (habit == Habit.HOLDS) {
                planRelease(context);
            }
        });
    }

    private void planRelease(StageContext<Buffer, Buffer> context) {
        if (releasePlanned || held.isEmpty()) {
            return;
        }
        releasePlanned = true;
        later(context, () -> {
            releasePlanned = false;
            release(context, script.chance(0.7) ? held.size() : script.part(held.size()));
            planRelease(context);
        });
    }

    private void later(StageContext<Buffer, Buffer> context, Runnable task) {
        Duration delay = script.moment();
        script.track("a stage's timer", context.schedule(() -> callback("timer", task), delay));
    }

    private void release(StageContext<Buffer, Buffer> context, int bytes) {
        if (bytes > 0) {
            context.write(bytes == held.size() ? held : new Buffer().write(held, bytes));
            context.release(bytes);
        }
    }

    @Override
    public void onFlush(StageContext<Buffer, Buffer> context) {
        callback("onFlush", () -> release(context, habit == Habit.BATCHES ? held.size() : 0));
    }

    @Override
    public void onEndOfInput(StageContext<Buffer, Buffer> context) {
        callback("onEndOfInput", context::endInput);
    }

    @Override
    public void onShutdownOutput(StageContext<Buffer, Buffer> context) {
        callback("onShutdownOutput", () -> {
            party.check(held.isEmpty(), "the end of output overtook held writes");
            context.shutdownOutput();
        });
    }

    @Override
    public void onCloseRequest(StageContext<Buffer, Buffer> context) {
        callback("onCloseRequest", () -> {
            party.check(held.isEmpty(), "a close overtook held writes");
            if (habit == Habit.HOLDS) {
                later(context, context::close);
            } else {
                context.close();
            }
        });
    }

    @Override
    public boolean canMove(StageContext<Buffer, Buffer> context) {
        callback("canMove", () -> {});
        return script.chance(0.97);
    }

    @Override
    public void onMove(StageContext<Buffer, Buffer> context, EventLoop from) {
        party.check(from == loop, "a stage's onMove named the wrong loop");
        callback("onMove", () -> {
            if (script.chance(0.1)) {
                party.write();
            }
        });
    }

    @Override
    public void onRemove(StageContext<Buffer, Buffer> context) {
        callback("onRemove", () -> release(context, held.size()));
        end();
    }

    @Override
    public void onClose(StageContext<Buffer, Buffer> context, Throwable cause) {
        callback("onClose", () -> {});
        end();
    }

    private void end() {
        ended = true;
        party.openStages--;
    }
}
