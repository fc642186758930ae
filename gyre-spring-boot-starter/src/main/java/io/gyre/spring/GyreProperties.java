package io.gyre.spring;

import io.gyre.loop.EventLoopGroup;
import io.gyre.transport.Transport;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** The {@code gyre.*} properties, which {@code spring-configuration-metadata.json} describes for editors. */
@ConfigurationProperties("gyre")
record GyreProperties(
        @DefaultValue("auto") String transport,
        @Nullable Integer threads,
        @DefaultValue("true") boolean global) {

    EventLoopGroup.Builder toBuilder() {
        EventLoopGroup.Builder builder = EventLoopGroup.builder()
                .name("gyre")
                .transport(transport.equals("auto") ? Transport.auto() : Transport.named(transport));
        return threads == null ? builder : builder.threads(threads);
    }
}
