<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.gyre</groupId>
    <artifactId>gyre-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>gyre-cli</artifactId>
  <description>The gyre command.</description>

  <properties>
    <runnable.name>gyre</runnable.name>
    <runnable.main>io.gyre.cli.Main</runnable.main>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.gyre</groupId>
      <artifactId>gyre-core</artifactId>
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
      <artifactId>gyre-core</artifactId>
      <type>test-jar</type>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <id>runnable-jar</id>
            <phase>integration-test</phase>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <includes>
                <include>*IT</include>
              </includes>
              <systemPropertyVariables>
                <gyre.jar>${project.build.directory}/gyre.jar</gyre.jar>
              </systemPropertyVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
