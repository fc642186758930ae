package io.gyre.transport.nio;

import io.gyre.buffer.internal.SegmentPool;
import io.gyre.driver.*;
import java.io.IOException;
import java.net.ProtocolFamily;
import java.net.StandardProtocolFamily;
import java.nio.channels.spi.SelectorProvider;

/** The JDK's selectors and channels. It has no driver yet. */
public final class NioNetwork implements Network {
    public static final int DEFAULT_REBUILD_THRESHOLD = 512;

    public NioNetwork() {}

    public NioNetwork(SelectorProvider provider, int rebuildThreshold) {}

    @Override
    public String name() {
        return "nio";
    }

    @Override
    public Driver newDriver(SegmentPool pool) throws IOException {
        throw new IOException("the NIO driver is not written yet");
    }

    @Override
    public StreamSocket openStream(ProtocolFamily family) throws IOException {
        throw new IOException("the NIO driver is not written yet");
    }

    @Override
    public ListeningSocket openListening(ProtocolFamily family) throws IOException {
        throw new IOException("the NIO driver is not written yet");
    }

    @Override
    public PacketSocket openPacket(ProtocolFamily family) throws IOException {
        throw new IOException("the NIO driver is not written yet");
    }

    @Override
    public ProtocolFamily widestFamily() {
        return StandardProtocolFamily.INET;
    }
}
