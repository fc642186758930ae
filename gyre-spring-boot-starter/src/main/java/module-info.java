import org.jspecify.annotations.NullMarked;

/** Spring Boot's auto-configuration for Gyre. */
@NullMarked
@SuppressWarnings("requires-automatic") // Spring's and Reactor's jars have names but no descriptors.
open module io.gyre.spring {
    requires transitive io.gyre.netty;
    requires org.apache.commons.logging;
    requires org.reactivestreams;
    requires reactor.core;
    requires reactor.netty.core;
    requires reactor.netty.http;
    requires spring.beans;
    requires spring.boot;
    requires spring.boot.autoconfigure;
    requires spring.context;
    requires spring.core;
    requires spring.web;
    requires static io.gyre.micrometer;

    exports io.gyre.spring;
}
