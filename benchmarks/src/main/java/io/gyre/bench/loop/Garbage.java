package io.gyre.bench.loop;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/**
 * One 64-byte echo at a time, for JMH's GC profiler. The client allocates nothing, so what it counts is the server's.
 */
@State(Scope.Benchmark)
public class Garbage {
    private static final int SIZE = 64;

    @Param({"raw", "frames"})
    public String pipeline = "raw";

    private final ByteBuffer request = ByteBuffer.allocateDirect(SIZE).putInt(0, SIZE - Integer.BYTES);
    private final ByteBuffer reply = ByteBuffer.allocateDirect(SIZE);
    private long sequence;

    @SuppressWarnings("NullAway.Init") // JMH calls start first.
    private SocketChannel client;

    @Setup
    public void start(Loops loops) throws IOException, InterruptedException {
        client = SocketChannel.open(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), loops.serve(pipeline)));
    }

    @Benchmark
    public void echo() throws IOException {
        client.write(request.clear().putLong(Integer.BYTES, sequence++));
        for (reply.clear(); reply.hasRemaining(); ) {
            if (client.read(reply) < 0) {
                throw new EOFException("the server closed the connection");
            }
        }
        if (!reply.flip().equals(request.flip())) {
            throw new IOException("wrong reply");
        }
    }
}
