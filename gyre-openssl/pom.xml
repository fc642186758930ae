<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.gyre</groupId>
    <artifactId>gyre-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>gyre-openssl</artifactId>
  <description>A TLS engine on the system's libssl 3.</description>

  <dependencies>
    <dependency>
      <groupId>io.gyre</groupId>
      <artifactId>gyre-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.gyre</groupId>
      <artifactId>gyre-core</artifactId>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>io.gyre</groupId>
      <artifactId>gyre-sim</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <!-- With the next two, BoringSSL as a peer. -->
      <groupId>io.netty</groupId>
      <artifactId>netty-handler</artifactId>
      <version>${netty.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-tcnative-boringssl-static</artifactId>
      <version>${tcnative.version}</version>
      <classifier>linux-x86_64</classifier>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-tcnative-boringssl-static</artifactId>
      <version>${tcnative.version}</version>
      <classifier>linux-aarch_64</classifier>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <!--
        Core's TLS tests run here a second time, and with this module on the class path they get its engine. Not under
        -Dtest, which would pick from all of core's tests.
      -->
      <id>core-tls-tests</id>
      <activation>
        <property>
          <name>!test</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <dependenciesToScan>
                <dependency>io.gyre:gyre-core:test-jar</dependency>
              </dependenciesToScan>
              <includes>
                <include>io/gyre/openssl/*Test</include>
                <include>io/gyre/tls/Tls*Test</include>
                <include>io/gyre/tls/Engine*Test</include>
              </includes>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
