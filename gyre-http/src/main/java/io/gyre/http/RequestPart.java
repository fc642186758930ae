package io.gyre.http;

/** What the {@linkplain HttpCodecs codecs} cut requests into: a head, or some of its body. Any thread may use it. */
public sealed interface RequestPart permits Request, Content {}
