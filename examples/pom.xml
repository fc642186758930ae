<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.gyre</groupId>
    <artifactId>gyre-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>examples</artifactId>
  <description>Short programs built on Gyre.</description>

  <properties>
    <runnable.name>gyre-examples</runnable.name>
    <runnable.main>io.gyre.examples.Main</runnable.main>
    <maven.source.skip>true</maven.source.skip>
    <maven.javadoc.skip>true</maven.javadoc.skip>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.netty</groupId>
        <artifactId>netty-bom</artifactId>
        <version>${netty.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>io.gyre</groupId>
      <artifactId>gyre-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.gyre</groupId>
      <artifactId>gyre-sim</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.gyre</groupId>
      <artifactId>gyre-openssl</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.gyre</groupId>
      <artifactId>gyre-http</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.gyre</groupId>
      <artifactId>gyre-netty</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-codec-http2</artifactId>
    </dependency>
    <!-- For the checks of the API listings and of the samples in the docs. -->
    <dependency>
      <groupId>io.gyre</groupId>
      <artifactId>gyre-micrometer</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-netty</artifactId>
      <version>1.85.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.projectreactor.netty</groupId>
      <artifactId>reactor-netty-core</artifactId>
      <version>1.4.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
