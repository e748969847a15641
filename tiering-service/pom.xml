<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.streamhouse</groupId>
    <artifactId>streamhouse</artifactId>
    <version>0.1.0</version>
    <relativePath>../pom.xml</relativePath>
  </parent>
  <artifactId>streamhouse-tiering-service</artifactId>
  <description>Moves tables from hot to warm to cold, and maintains the lake.</description>

  <dependencies>
    <dependency>
      <groupId>io.streamhouse</groupId>
      <artifactId>streamhouse-storage</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.streamhouse</groupId>
      <artifactId>streamhouse-flink</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.streamhouse</groupId>
      <artifactId>streamhouse-storage</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.duckdb</groupId>
      <artifactId>duckdb_jdbc</artifactId>
      <version>1.5.6.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
