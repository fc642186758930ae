<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <!-- It has no parent, because a project that imports it would also be given the parent's version of JUnit. -->
  <groupId>io.gyre</groupId>
  <artifactId>gyre-bom</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>
  <description>One version for all of Gyre's modules.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>

  <dependencyManagement>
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
        <groupId>io.gyre</groupId>
        <artifactId>gyre-micrometer</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.gyre</groupId>
        <artifactId>gyre-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-deploy-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <!-- There is nothing here to format, but `mvn spotless:apply` visits every module. -->
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
