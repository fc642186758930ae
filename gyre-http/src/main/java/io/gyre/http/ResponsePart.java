package io.gyre.http;

/** What the {@linkplain HttpCodecs codecs} cut responses into: a head, or some of its body. Any thread may use it. */
public sealed interface ResponsePart permits Response, Content {}
