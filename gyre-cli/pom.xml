<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.gyre</groupId>
    <artifactId>gyre-parent</artifactId>
    <version>0.1.0</version>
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
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
