package io.gyre.examples.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Answers {@code GET /} with a greeting, on an HTTP/1.1 connection or an HTTP/2 stream. */
final class Hello extends SimpleChannelInboundHandler<HttpObject> {
    private static final byte[] GREETING = "Hello, World!".getBytes(UTF_8);

    /** The answer to the request whose body is still arriving. */
    private @Nullable FullHttpResponse answer;

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpObject message) {
        if (message.decoderResult().isFailure()) {
            FullHttpResponse refusal = response(HttpResponseStatus.BAD_REQUEST, true);
            HttpUtil.setKeepAlive(refusal, false);
            context.writeAndFlush(refusal).addListener(ChannelFutureListener.CLOSE);
            return;
        }
        if (message instanceof HttpRequest request) {
            answer = response(status(request), !request.method().equals(HttpMethod.HEAD));
            // An HTTP/1.0 client has to be told that the connection stays open.
            HttpUtil.setKeepAlive(answer.headers(), request.protocolVersion(), HttpUtil.isKeepAlive(request));
        }
        if (message instanceof LastHttpContent && answer != null) {
            context.write(answer);
            answer = null;
        }
    }

    private static HttpResponseStatus status(HttpRequest request) {
        if (!new QueryStringDecoder(request.uri()).rawPath().equals("/")) {
            return HttpResponseStatus.NOT_FOUND;
        }
        return request.method().equals(HttpMethod.GET) || request.method().equals(HttpMethod.HEAD)
                ? HttpResponseStatus.OK
                : HttpResponseStatus.METHOD_NOT_ALLOWED;
    }

    private static FullHttpResponse response(HttpResponseStatus status, boolean withBody) {
        byte[] body = status.equals(HttpResponseStatus.OK)
                ? GREETING
                : status.reasonPhrase().getBytes(UTF_8);
        var response = new DefaultFullHttpResponse(
                HttpVersion.HTTP_1_1, status, withBody ? Unpooled.wrappedBuffer(body) : Unpooled.EMPTY_BUFFER);
        response.headers()
                .set(HttpHeaderNames.CONTENT_TYPE, "text/plain; charset=utf-8")
                .setInt(HttpHeaderNames.CONTENT_LENGTH, body.length);
        if (status.equals(HttpResponseStatus.METHOD_NOT_ALLOWED)) {
            response.headers().set(HttpHeaderNames.ALLOW, "GET, HEAD");
        }
        return response;
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        context.flush();
    }

    /** A client that asks without reading the answers would otherwise fill the memory. */
    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        context.channel().config().setAutoRead(context.channel().isWritable());
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (!(cause instanceof IOException)) {
            System.err.println("closing " + context.channel() + ": " + cause);
        }
        context.close();
    }
}
