<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.gyre</groupId>
    <artifactId>gyre-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>gyre-http</artifactId>
  <description>HTTP/1.1 and WebSocket, on core's public API.</description>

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
    <!-- The tests compare the parsers with Netty's. -->
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-codec-http</artifactId>
      <version>${netty.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
