package io.gyre.sim.self;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import io.gyre.channel.Timeout;
import io.gyre.loop.EventLoop;
import java.io.IOException;
import java.time.Duration;

/** A handler that checks each callback against the promises, and then lets its party do something at random. */
final class Reader<O> implements Handler<Object, O> {
    /** Fewer bytes than this may be left unread, to wait for more. */
    static final int LAZY_BYTES = 64;

    /** Set when an upgrade has replaced this handler. */
    boolean replaced;

    private final Party party;
    private final boolean raw;
    private boolean opened;
    private boolean inputEnded;

    /** The loop that it last heard of. */
    private EventLoop loop;

    private interface Body {
        void run() throws Exception;
    }

    Reader(Party party, boolean raw) {
        this.party = party;
        this.raw = raw;
    }

    private void callback(String name, Channel<O> channel, Body body) throws Exception {
        party.check(!party.inHandler && party.stagesRunning == 0, name + " ran inside another callback");
        party.check(channel.loop().inEventLoop() != party.offloaded, name + " ran in the wrong place");
        party.check(opened != name.equals("onOpen"), name + " was out of order with onOpen");
        party.check(!party.closed, name + " came after onClose");
        party.check(!replaced, name + " went to a handler that was replaced");
        loop = opened && !name.equals("onMove") ? loop : channel.loop();
        party.check(party.offloaded || loop.inEventLoop(), name + " ran on a loop that onMove had not announced");
        opened = true;
        party.inHandler = true;
        try {
            body.run();
            if (party.script.chance(party.restlessness)) {
                party.act();
            }
        } finally {
            party.inHandler = false;
        }
    }

    @Override
    public void onOpen(Channel<O> channel) throws Exception {
        callback("onOpen", channel, () -> party.log("onOpen"));
    }

    @Override
    public void onMessage(Channel<O> channel, Object message) throws Exception {
        callback("onMessage", channel, () -> {
            party.check(!inputEnded, "a message came after the end of input");
            party.check(party.offloaded || !party.isPaused(), "a message came during a pause");
            party.check(party.offloaded || !party.closeCalled, "a message came after close()");
            Bytes bytes = message instanceof Buffer buffer ? buffer.getBytes(0, buffer.size()) : (Bytes) message;
            party.check(party.in.continuesWith(bytes), "the bytes from " + party.in.taken + " are not those written");
            int count = raw && !party.offloaded ? appetite(bytes.size()) : bytes.size();
            party.in.taken += count;
            if (message instanceof Buffer buffer) {
                buffer.skip(count);
            }
        });
    }

    private int appetite(int waiting) {
        if (party.script.chance(0.6)) {
            return waiting;
        }
        return waiting < LAZY_BYTES && party.script.chance(0.5) ? 0 : party.script.part(waiting);
    }

    @Override
    public void onEndOfInput(Channel<O> channel) throws Exception {
        callback("onEndOfInput", channel, () -> {
            party.log("onEndOfInput");
            party.check(!inputEnded, "the input ended twice");
            party.check(party.offloaded || !party.isPaused(), "the end of input came during a pause");
            party.check(
                    party.in.seen >= party.in.due(),
                    "the input ended cleanly after " + party.in.seen + " of " + party.in.due() + " bytes");
            inputEnded = true;
            party.sawEnd = true;
            if (party.script.chance(0.5)) {
                party.close();
            }
        });
    }

    @Override
    public void onWritable(Channel<O> channel) throws Exception {
        callback("onWritable", channel, party::write);
    }

    @Override
    public void onEvent(Channel<O> channel, Object event) throws Exception {
        callback("onEvent", channel, () -> {});
    }

    @Override
    public void onTimeout(Channel<O> channel, Timeout timeout) throws Exception {
        callback("onTimeout", channel, () -> {
            party.log("onTimeout " + timeout);
            if (party.script.rough && party.script.chance(0.5)) {
                Handler.super.onTimeout(channel, timeout);
            } else {
                channel.setTimeout(timeout, Duration.ZERO);
            }
        });
    }

    @Override
    public void onShutdown(Channel<O> channel) throws Exception {
        callback("onShutdown", channel, () -> {
            party.log("onShutdown");
            party.stoppedReading();
        });
    }

    @Override
    public boolean canMove(Channel<O> channel) {
        party.check(opened && !party.closed && !replaced, "canMove was out of order");
        party.check(!party.inHandler && party.stagesRunning == 0, "canMove ran inside another callback");
        party.check(channel.loop().inEventLoop(), "canMove ran in the wrong place");
        if (party.script.chance(0.05)) {
            party.act();
        }
        return party.script.chance(0.95);
    }

    @Override
    public void onMove(Channel<O> channel, EventLoop from) throws Exception {
        party.check(from == loop && from != channel.loop(), "onMove named the wrong loop");
        callback("onMove", channel, () -> party.log("onMove from " + from));
    }

    @Override
    public void onError(Channel<O> channel, Throwable error) {
        party.script.fail(error);
    }

    @Override
    public void onClose(Channel<O> channel, Throwable cause) throws Exception {
        callback("onClose", channel, () -> {
            party.log("onClose " + cause);
            party.closed = true;
            party.cause = cause;
            if (cause != null && !(cause instanceof IOException || cause instanceof Party.Poison)) {
                party.script.fail(cause);
            }
        });
    }
}
