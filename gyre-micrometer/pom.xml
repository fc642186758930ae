<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.gyre</groupId>
    <artifactId>gyre-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>gyre-micrometer</artifactId>
  <description>Micrometer meters for Gyre's loops.</description>

  <properties>
    <micrometer.version>1.18.1</micrometer.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.gyre</groupId>
      <artifactId>gyre-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-core</artifactId>
      <version>${micrometer.version}</version>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-registry-prometheus</artifactId>
      <version>${micrometer.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
