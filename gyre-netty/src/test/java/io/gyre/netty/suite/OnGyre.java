package io.gyre.netty.suite;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;

/** Marks a subclass of one of Netty's tests, which runs only in isolation and must use Gyre's channels. */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Tag("netty-suite")
@ExtendWith({Isolation.class, Bootstraps.class})
@interface OnGyre {}
