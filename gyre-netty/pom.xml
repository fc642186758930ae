<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.gyre</groupId>
    <artifactId>gyre-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>gyre-netty</artifactId>
  <description>Netty's interfaces on Gyre's loops.</description>

  <properties>
    <!-- These sources need netty-testsuite, which only the netty-suite profile brings. -->
    <unbuilt.tests>**/suite/**</unbuilt.tests>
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
      <groupId>io.netty</groupId>
      <artifactId>netty-transport</artifactId>
    </dependency>
    <dependency>
      <groupId>io.gyre</groupId>
      <artifactId>gyre-core</artifactId>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-netty</artifactId>
      <version>1.85.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-stub</artifactId>
      <version>1.85.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.projectreactor.netty</groupId>
      <artifactId>reactor-netty-http</artifactId>
      <version>1.4.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <testExcludes>
            <testExclude>${unbuilt.tests}</testExclude>
          </testExcludes>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <id>default-test</id>
            <configuration>
              <excludedGroups>netty-suite</excludedGroups>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- Netty's own socket tests, once for each transport, in JVMs that have no network but loopback. -->
      <id>netty-suite</id>
      <properties>
        <unbuilt.tests>none</unbuilt.tests>
        <suite.classes>**/suite/*Suite$*</suite.classes>
        <suite.jvm>${project.basedir}/src/test/loopback/bin/java</suite.jvm>
        <!-- The host that never answers is a listener of the suite's own, and names come from a file. -->
        <suite.jvm.flags>--enable-native-access=ALL-UNNAMED -XX:+UseSerialGC -Xmx1g -Dio.netty.testsuite.badHost=127.0.0.1 -Dio.netty.testsuite.badPort=65535 -Djdk.net.hosts.file=src/test/loopback/hosts</suite.jvm.flags>
        <!-- The suite mostly waits, so its classes run in several JVMs. -->
        <suite.forks>3</suite.forks>
      </properties>
      <dependencies>
        <dependency>
          <groupId>io.netty</groupId>
          <artifactId>netty-testsuite</artifactId>
          <version>${netty.version}</version>
          <scope>test</scope>
          <exclusions>
            <exclusion>
              <groupId>io.netty</groupId>
              <artifactId>netty-transport-udt</artifactId>
            </exclusion>
            <exclusion>
              <groupId>ch.qos.logback</groupId>
              <artifactId>logback-classic</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
        <dependency>
          <!-- The TLS tests also drive Netty's native engine. -->
          <groupId>io.netty</groupId>
          <artifactId>netty-tcnative-boringssl-static</artifactId>
          <scope>test</scope>
        </dependency>
      </dependencies>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <executions>
              <execution>
                <id>suite-nio</id>
                <goals>
                  <goal>test</goal>
                </goals>
                <configuration>
                  <jvm>${suite.jvm}</jvm>
                  <argLine>${suite.jvm.flags} -Dgyre.test.transport=nio</argLine>
                  <forkCount>${suite.forks}</forkCount>
                  <groups>netty-suite</groups>
                  <includes>${suite.classes}</includes>
                  <excludes>none</excludes>
                  <redirectTestOutputToFile>true</redirectTestOutputToFile>
                  <reportsDirectory>${project.build.directory}/suite-reports/nio</reportsDirectory>
                </configuration>
              </execution>
              <execution>
                <id>suite-epoll</id>
                <goals>
                  <goal>test</goal>
                </goals>
                <configuration>
                  <jvm>${suite.jvm}</jvm>
                  <argLine>${suite.jvm.flags} -Dgyre.test.transport=epoll</argLine>
                  <forkCount>${suite.forks}</forkCount>
                  <groups>netty-suite</groups>
                  <includes>${suite.classes}</includes>
                  <excludes>none</excludes>
                  <redirectTestOutputToFile>true</redirectTestOutputToFile>
                  <reportsDirectory>${project.build.directory}/suite-reports/epoll</reportsDirectory>
                </configuration>
              </execution>
              <execution>
                <id>suite-io_uring</id>
                <goals>
                  <goal>test</goal>
                </goals>
                <configuration>
                  <jvm>${suite.jvm}</jvm>
                  <argLine>${suite.jvm.flags} -Dgyre.test.transport=io_uring</argLine>
                  <forkCount>${suite.forks}</forkCount>
                  <groups>netty-suite</groups>
                  <includes>${suite.classes}</includes>
                  <excludes>none</excludes>
                  <redirectTestOutputToFile>true</redirectTestOutputToFile>
                  <reportsDirectory>${project.build.directory}/suite-reports/io_uring</reportsDirectory>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
