package io.gyre.examples.socks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.Channels;
import io.gyre.channel.Handler;
import io.gyre.channel.Pipeline;
import io.gyre.examples.common.Service;
import io.gyre.loop.LoopFuture;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A SOCKS5 proxy (RFC 1928), for CONNECT without authentication. It reads raw bytes: half a message that it leaves
 * unread is there at the next call, and whatever follows the request is forwarded by the pipe.
 */
public final class SocksServer implements Handler<Buffer, Buffer> {
    private static final Duration HANDSHAKE_TIME = Duration.ofSeconds(10);
    private static final InetSocketAddress NO_ADDRESS = new InetSocketAddress("0.0.0.0", 0);

    private static final int VERSION = 5;
    private static final int CONNECT = 1;

    private static final int NO_AUTHENTICATION = 0;
    private static final int NO_ACCEPTABLE_METHOD = 0xff;

    private static final int IPV4 = 1;
    private static final int NAME = 3;
    private static final int IPV6 = 4;

    private static final int SUCCEEDED = 0;
    private static final int FAILED = 1;
    private static final int HOST_UNREACHABLE = 4;
    private static final int REFUSED = 5;
    private static final int UNKNOWN_COMMAND = 7;
    private static final int UNKNOWN_ADDRESS_TYPE = 8;

    /** What the connection waits for: first its deadline, then the target. */
    private @Nullable LoopFuture<?> pending;

    private boolean greeted;

    private SocksServer() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        Service.parse(args, 1080).run("socks", SocksServer::serve);
    }

    static Channel<Buffer> serve(Pipeline<Buffer, Buffer> pipeline) {
        return pipeline.handle(new SocksServer());
    }

    @Override
    public void onOpen(Channel<Buffer> client) {
        // A deadline, since a read timeout would let a client trickle its handshake for ever.
        pending = client.schedule(client::close, HANDSHAKE_TIME);
    }

    @Override
    public void onMessage(Channel<Buffer> client, Buffer in) throws UnknownHostException {
        if (in.getByte(0) != VERSION) {
            var _ = client.close(new IOException("the client does not speak SOCKS5"));
        } else if (greeted) {
            readRequest(client, in);
        } else if (in.size() >= 2 && in.size() >= 2 + unsigned(in, 1)) {
            readGreeting(client, in);
        }
    }

    @Override
    public void onClose(Channel<Buffer> client, @Nullable Throwable cause) {
        stopWaiting();
    }

    /** The version, a count, and so many methods of authentication. */
    private void readGreeting(Channel<Buffer> client, Buffer in) {
        int length = 2 + unsigned(in, 1);
        int found = in.indexOf((byte) NO_AUTHENTICATION, 2);
        in.skip(length);
        greeted = found >= 0 && found < length;
        client.write(new Buffer().writeByte(VERSION).writeByte(greeted ? NO_AUTHENTICATION : NO_ACCEPTABLE_METHOD));
        if (!greeted) {
            var _ = client.close();
        }
    }

    /** The version, a command, a reserved byte, the type of the address, the address and the port. */
    private void readRequest(Channel<Buffer> client, Buffer in) throws UnknownHostException {
        if (in.size() < 5) {
            return;
        }
        int type = in.getByte(3);
        int start = type == NAME ? 5 : 4;
        int length = switch (type) {
            case IPV4 -> 4;
            case IPV6 -> 16;
            case NAME -> unsigned(in, 4);
            default -> 0;
        };
        if (in.getByte(1) != CONNECT) {
            refuse(client, UNKNOWN_COMMAND);
        } else if (length == 0) {
            refuse(client, type == NAME ? HOST_UNREACHABLE : UNKNOWN_ADDRESS_TYPE);
        } else if (in.size() >= start + length + Short.BYTES) {
            in.skip(start);
            String host = type == NAME
                    ? in.readString(length, ISO_8859_1)
                    : InetAddress.getByAddress(in.readBytes(length).toByteArray())
                            .getHostAddress();
            connect(client, host, Short.toUnsignedInt(in.readShort()));
        }
    }

    private void connect(Channel<Buffer> client, String host, int port) {
        stopWaiting();
        client.pause();
        pending = new Bootstrap()
                .group(client.loop())
                .pipeline(Channels.parked())
                .connect(host, port)
                .addListener(connected -> {
                    switch (connected.cause()) {
                        case null -> join(client, connected.resultNow());
                        case ConnectException _ -> refuse(client, REFUSED);
                        case UnknownHostException _, NoRouteToHostException _, SocketTimeoutException _ ->
                            refuse(client, HOST_UNREACHABLE);
                        default -> refuse(client, FAILED);
                    }
                });
    }

    private static void join(Channel<Buffer> client, Channel<Buffer> target) {
        reply(client, SUCCEEDED, (InetSocketAddress) target.localAddress());
        var _ = Channels.pipe(client, target);
    }

    private static void refuse(Channel<Buffer> client, int code) {
        reply(client, code, NO_ADDRESS);
        var _ = client.close();
    }

    private static void reply(Channel<Buffer> client, int code, InetSocketAddress bound) {
        byte[] address = bound.getAddress().getAddress();
        Buffer reply = new Buffer().writeByte(VERSION).writeByte(code).writeByte(0);
        client.write(reply.writeByte(address.length == 4 ? IPV4 : IPV6)
                .write(address)
                .writeShort(bound.getPort()));
    }

    private void stopWaiting() {
        if (pending != null) {
            pending.cancel(false);
        }
    }

    private static int unsigned(Buffer in, int index) {
        return Byte.toUnsignedInt(in.getByte(index));
    }
}
