package io.gyre.bench.server;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_TYPE;
import static io.netty.handler.codec.http.HttpHeaderNames.DATE;

import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.DateFormatter;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpHeadersFactory;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeadersFactory;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.websocketx.WebSocketServerProtocolHandler;
import io.netty.util.AsciiString;
import io.netty.util.ReferenceCountUtil;
import java.time.Instant;
import java.util.Date;

/** Turns each request into a response that holds its target, for the echo handler behind it to write. */
final class NettyHttp extends ChannelInboundHandlerAdapter {
    private static final HttpHeadersFactory UNCHECKED =
            DefaultHttpHeadersFactory.headersFactory().withValidation(false);

    /** The server has one loop, so all its connections can share the formatted date. */
    private static Stamp stamp = new Stamp(0, AsciiString.EMPTY_STRING);

    private record Stamp(long second, AsciiString text) {}

    private NettyHttp() {}

    /** The separate codecs and no aggregator, which is the least that Netty can do for a request. */
    static void addHttp(ChannelPipeline pipeline) {
        pipeline.addLast(new HttpRequestDecoder(), new HttpResponseEncoder(), new NettyHttp());
    }

    static void addWebSocket(ChannelPipeline pipeline) {
        pipeline.addLast(
                new HttpServerCodec(), new HttpObjectAggregator(8192), new WebSocketServerProtocolHandler("/"));
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object part) {
        if (part instanceof HttpRequest request) {
            var response = new DefaultFullHttpResponse(
                    HttpVersion.HTTP_1_1,
                    HttpResponseStatus.OK,
                    ByteBufUtil.writeAscii(context.alloc(), request.uri()),
                    UNCHECKED.newHeaders(),
                    EmptyHttpHeaders.INSTANCE);
            response.headers()
                    .add(DATE, date())
                    .add(CONTENT_TYPE, HttpHeaderValues.TEXT_PLAIN)
                    .addInt(CONTENT_LENGTH, request.uri().length());
            context.fireChannelRead(response);
        }
        ReferenceCountUtil.release(part);
    }

    private static AsciiString date() {
        long second = System.currentTimeMillis() / 1000;
        if (stamp.second != second) {
            stamp = new Stamp(second, AsciiString.of(DateFormatter.format(Date.from(Instant.ofEpochSecond(second)))));
        }
        return stamp.text;
    }
}
