<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.streamhouse</groupId>
    <artifactId>streamhouse</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>streamhouse-trino-server</artifactId>
  <packaging>pom</packaging>
  <description>Lists the jars of the Trino server that the tests and benchmarks start, in target/classpath.</description>

  <properties>
    <!-- There is no Java here, and Spotless would resolve the dependencies without their exclusions. -->
    <spotless.skip>true</spotless.skip>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.trino</groupId>
        <artifactId>trino-root</artifactId>
        <version>${trino.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <!-- Optional, so that none reaches the tests' own class path. -->
  <dependencies>
    <!-- Only so that the plug-in is built first. -->
    <dependency>
      <groupId>io.streamhouse</groupId>
      <artifactId>streamhouse-trino</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <optional>true</optional>
      <exclusions>
        <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.trino</groupId>
      <artifactId>trino-main</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>io.trino</groupId>
      <artifactId>trino-iceberg</artifactId>
      <optional>true</optional>
      <!-- Other clouds and catalogs, which would double the download. -->
      <exclusions>
        <exclusion><groupId>com.azure</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>com.google.cloud</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>com.google.cloud.gcs.analytics</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>io.trino</groupId><artifactId>trino-filesystem-azure</artifactId></exclusion>
        <exclusion><groupId>io.trino</groupId><artifactId>trino-filesystem-cache-alluxio</artifactId></exclusion>
        <exclusion><groupId>io.trino</groupId><artifactId>trino-filesystem-gcs</artifactId></exclusion>
        <exclusion><groupId>io.trino.coral</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>net.snowflake</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.projectnessie.nessie</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <!-- The Iceberg connector reads a path without a scheme only through Hadoop. -->
    <dependency>
      <groupId>io.trino</groupId>
      <artifactId>trino-hdfs</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>io.trino</groupId>
      <artifactId>trino-jdbc</artifactId>
      <optional>true</optional>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.1.0</version>
        <executions>
          <execution>
            <id>class-path</id>
            <phase>package</phase>
            <goals><goal>run</goal></goals>
            <configuration>
              <target>
                <pathconvert property="jars" pathsep="${line.separator}">
                  <restrict>
                    <path refid="maven.runtime.classpath"/>
                    <name name="**/*.jar" handledirsep="true"/>
                  </restrict>
                </pathconvert>
                <echo file="${project.build.directory}/classpath" message="${jars}"/>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
