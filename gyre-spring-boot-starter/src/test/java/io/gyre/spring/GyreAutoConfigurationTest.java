package io.gyre.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

import io.gyre.netty.GyreEventLoopGroup;
import io.gyre.netty.reactor.GyreLoopResources;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.http.client.ReactorResourceFactory;
import reactor.netty.http.HttpResources;

/** Contexts that hold nothing but the auto-configuration, and so start in milliseconds. */
class GyreAutoConfigurationTest {
    private static AnnotationConfigApplicationContext start(Map<String, Object> properties) {
        var context = new AnnotationConfigApplicationContext();
        context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("test", properties));
        context.register(GyreAutoConfiguration.class);
        context.refresh();
        return context;
    }

    private static GyreEventLoopGroup groupOf(ApplicationContext context) {
        return context.getBean(GyreLoopResources.class).group();
    }

    private static Object reactorsDefault() {
        return HttpResources.get().onServer(false);
    }

    @Test
    void propertiesChooseTheTransportOrTurnGyreOff() {
        try (var context = start(Map.of("gyre.transport", "nio"))) {
            assertThat(groupOf(context).gyre().transport().name()).isEqualTo("nio");
        }
        try (var context = start(Map.of("gyre.enabled", "false"))) {
            assertThat(context.getBeansOfType(ReactorResourceFactory.class)).isEmpty();
        }
        try (var context = start(Map.of("gyre.global", "false"))) {
            assertThat(reactorsDefault()).isNotSameAs(groupOf(context));
        }
        assertThatException()
                .isThrownBy(() -> start(Map.of("gyre.transport", "pigeon")))
                .withMessageContainingAll("pigeon", "nio");
    }

    @Test
    void contextsLeaveEachOthersLoopsAloneAndCanRestart() {
        try (var first = start(Map.of())) {
            try (var second = start(Map.of())) {
                assertThat(reactorsDefault()).isSameAs(groupOf(first)).isNotSameAs(groupOf(second));
            }
            first.stop();
            assertThat(reactorsDefault()).isNotSameAs(groupOf(first));
            first.start();
            assertThat(reactorsDefault()).isSameAs(groupOf(first));
            assertThat(groupOf(first).isShuttingDown()).isFalse();
        }
    }
}
