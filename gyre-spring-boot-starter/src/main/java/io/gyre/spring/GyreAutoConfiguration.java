package io.gyre.spring;

import io.gyre.loop.EventLoopGroup;
import io.gyre.micrometer.GyreMetrics;
import io.gyre.netty.reactor.GyreLoopResources;
import org.apache.commons.logging.LogFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.client.ReactorResourceFactory;

/**
 * Gives Reactor Netty Gyre's loops, and Actuator their meters. Spring Boot applies it, on the thread that starts the
 * application. To use the loops, inject {@link GyreLoopResources}; to configure them in code, declare that bean.
 */
@AutoConfiguration(
        beforeName = {
            "org.springframework.boot.reactor.netty.autoconfigure.NettyReactiveWebServerAutoConfiguration",
            "org.springframework.boot.http.client.autoconfigure.reactive.ReactiveHttpClientAutoConfiguration"
        })
@ConditionalOnBooleanProperty(name = "gyre.enabled", matchIfMissing = true)
@SuppressWarnings("exports") // Only Spring reads these annotations.
public final class GyreAutoConfiguration {
    GyreAutoConfiguration() {}

    /** The group itself is no bean: Spring would take it for the application's executor, and run jobs on the loops. */
    @Bean
    @ConditionalOnMissingBean
    GyreLoopResources gyreLoopResources(GyreProperties properties) {
        var loops = new GyreLoopResources(properties.toBuilder());
        EventLoopGroup group = loops.group().gyre();
        var message = new StringBuilder(
                "Gyre has " + group.size() + " loops on " + group.transport().name());
        group.transport().passedOver().forEach(status -> message.append("; ").append(status));
        LogFactory.getLog(GyreAutoConfiguration.class).info(message);
        return loops;
    }

    @Bean
    @ConditionalOnMissingBean
    ReactorResourceFactory reactorResourceFactory(GyreLoopResources loops, GyreProperties properties) {
        return new GyreResourceFactory(loops, properties.global());
    }

    /** On the outer class, this annotation would make the properties' class a part of the API. */
    @Configuration(proxyBeanMethods = false)
    @EnableConfigurationProperties(GyreProperties.class)
    static final class Binding {}

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "io.micrometer.core.instrument.MeterRegistry")
    static final class Meters {
        @Bean
        @ConditionalOnMissingBean(name = "gyreMetrics")
        GyreMetrics gyreMetrics(GyreLoopResources loops) {
            return new GyreMetrics(loops.group().gyre());
        }
    }
}
