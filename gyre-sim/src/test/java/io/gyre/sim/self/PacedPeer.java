package io.gyre.sim.self;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import io.gyre.channel.Pipeline;

/** A slow reader, which takes a receive buffer's worth of a stream at each tick, and may send a heartbeat. */
final class PacedPeer implements Handler<Buffer, Buffer> {
    enum Pace {
        /** It neither reads nor talks. */
        STOPPED,
        STEADY,
        /** It reads all that it can, and does not talk. */
        FAST
    }

    final Stream stream;

    private final SlowNetwork network;
    private final double talkativeness;
    private Channel<Buffer> channel;
    private Pace pace = Pace.STEADY;
    private int allowance;

    /** The talkativeness is the share of ticks with a heartbeat. */
    PacedPeer(SlowNetwork network, double talkativeness) {
        this.network = network;
        this.talkativeness = talkativeness;
        stream = new Stream(network.upTo(Integer.MAX_VALUE));
    }

    Channel<Buffer> build(Pipeline<Buffer, Buffer> pipeline) {
        channel = pipeline.handle(this);
        return channel;
    }

    void setPace(Pace pace) {
        network.simulation.log("the peer is " + pace);
        this.pace = pace;
    }

    boolean hasEverything() {
        return stream.taken == stream.accepted;
    }

    @Override
    public void onOpen(Channel<Buffer> opened) {
        tick();
    }

    private void tick() {
        if (pace == Pace.STOPPED) {
            channel.pause();
        } else {
            allowance = pace == Pace.FAST ? Integer.MAX_VALUE : network.receiveBuffer;
            channel.resume();
        }
        // Asking whether it is writable must not cost a handler the input that it has paused.
        if (pace == Pace.STEADY && network.chance(talkativeness) && channel.isWritable()) {
            channel.write(new Buffer().writeByte(0));
        }
        // A timer of the channel's own would look at the socket, and so hide a connection that forgets to.
        var _ = channel.loop().schedule(this::tickUnlessClosed, SlowNetwork.TICK);
    }

    private void tickUnlessClosed() {
        if (!channel.closeFuture().isDone()) {
            tick();
        }
    }

    @Override
    public void onMessage(Channel<Buffer> from, Buffer bytes) {
        int count = bytes.size();
        assertThat(stream.continuesWith(bytes.readBytes()))
                .as("the bytes from " + stream.taken + " are those written")
                .isTrue();
        stream.taken += count;
        allowance -= count;
        if (allowance <= 0) {
            channel.pause();
        }
    }

    @Override
    public void onEndOfInput(Channel<Buffer> from) {
        assertThat(stream.taken).as("the bytes before a clean end").isEqualTo(stream.accepted);
        channel.close();
    }

    /** Has the other end write the next bytes of the stream. */
    void feed(Channel<Buffer> sender, int length) {
        sender.write(new Buffer().write(stream.next(length)));
        stream.accepted += length;
    }
}
