package io.gyre.netty;

import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import io.netty.channel.Channel;
import io.netty.channel.ServerChannel;
import io.netty.channel.unix.DomainSocketAddress;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.SocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** grpc-java's client and server, both on Gyre's loops. */
class GrpcTest extends OnEachTransport {
    private static final MethodDescriptor<byte[], byte[]> ECHO = method("Echo", MethodType.UNARY);
    private static final MethodDescriptor<byte[], byte[]> ECHO_EACH = method("EchoEach", MethodType.BIDI_STREAMING);

    private Server server;
    private ManagedChannel channel;

    private static MethodDescriptor<byte[], byte[]> method(String name, MethodType type) {
        return MethodDescriptor.newBuilder(new Raw(), new Raw())
                .setFullMethodName("Test/" + name)
                .setType(type)
                .build();
    }

    private static final class Raw implements MethodDescriptor.Marshaller<byte[]> {
        @Override
        public InputStream stream(byte[] value) {
            return new ByteArrayInputStream(value);
        }

        @Override
        public byte[] parse(InputStream stream) {
            try {
                return stream.readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private static ServerServiceDefinition service() {
        return ServerServiceDefinition.builder("Test")
                .addMethod(ECHO, ServerCalls.asyncUnaryCall((request, replies) -> {
                    replies.onNext(request);
                    replies.onCompleted();
                }))
                .addMethod(ECHO_EACH, ServerCalls.<byte[], byte[]>asyncBidiStreamingCall(replies -> replies))
                .build();
    }

    private void start() throws IOException {
        start(Rig.ANY_PORT, GyreServerSocketChannel.class, GyreSocketChannel.class);
    }

    private void start(SocketAddress address, Class<? extends ServerChannel> listener, Class<? extends Channel> client)
            throws IOException {
        server = NettyServerBuilder.forAddress(address)
                .bossEventLoopGroup(rig.group)
                .workerEventLoopGroup(rig.group)
                .channelType(listener)
                .addService(service())
                .build()
                .start();
        channel = NettyChannelBuilder.forAddress(server.getListenSockets().getFirst())
                .eventLoopGroup(rig.group)
                .channelType(client, address.getClass())
                .overrideAuthority("test")
                .usePlaintext()
                .build();
    }

    @AfterEach
    void stop() throws InterruptedException {
        assertThat(channel.shutdown().awaitTermination(Rig.PATIENCE_SECONDS, TimeUnit.SECONDS))
                .isTrue();
        assertThat(server.shutdown().awaitTermination(Rig.PATIENCE_SECONDS, TimeUnit.SECONDS))
                .isTrue();
    }

    @Test
    void unaryCallsSmallAndLargerThanTheWindow() throws Exception {
        start();
        for (int size : new int[] {0, 10, 3_000_000}) {
            byte[] request = Rig.randomBytes(size);
            assertThat(ClientCalls.blockingUnaryCall(channel, ECHO, CallOptions.DEFAULT, request))
                    .isEqualTo(request);
        }
        Rig.await(() -> rig.bytesReceived() > 6_000_000);
    }

    @Test
    void streamsInBothDirectionsKeepTheirOrder() throws Exception {
        start();
        List<byte[]> requests =
                IntStream.range(0, 300).mapToObj(i -> Rig.randomBytes(i * 50)).toList();
        Collector replies = new Collector();
        ClientCall<byte[], byte[]> call = channel.newCall(ECHO_EACH, CallOptions.DEFAULT);
        StreamObserver<byte[]> stream = ClientCalls.asyncBidiStreamingCall(call, replies);
        requests.forEach(stream::onNext);
        stream.onCompleted();
        assertThat(replies.all.get()).containsExactlyElementsOf(requests);
    }

    @Test
    void aCallCrossesAUnixDomainSocket(@TempDir Path directory) throws Exception {
        start(
                new DomainSocketAddress(directory.resolve("grpc").toFile()),
                GyreServerDomainSocketChannel.class,
                GyreDomainSocketChannel.class);
        byte[] request = Rig.randomBytes(100);
        assertThat(ClientCalls.blockingUnaryCall(channel, ECHO, CallOptions.DEFAULT, request))
                .isEqualTo(request);
    }

    private static final class Collector implements StreamObserver<byte[]> {
        final CompletableFuture<List<byte[]>> all = new CompletableFuture<>();

        private final List<byte[]> soFar = new ArrayList<>();

        @Override
        public void onNext(byte[] value) {
            soFar.add(value);
        }

        @Override
        public void onError(Throwable cause) {
            all.completeExceptionally(cause);
        }

        @Override
        public void onCompleted() {
            all.complete(soFar);
        }
    }
}
