# A cluster on one machine, replicating a busy shop: see docs/compose.md. Its passwords are public unless .env has others.
name: streamhouse

x-settings: &settings
  STREAMHOUSE_NODE_BIND: 0.0.0.0
  STREAMHOUSE_SERVER_URL: http://server-0:7486,http://server-1:7486
  STREAMHOUSE_ZOOKEEPER_SERVERS: zookeeper-0:7490
  STREAMHOUSE_FLUSS_SERVERS: coordinator:7491,tablet-0:7492,tablet-1:7492,tablet-2:7492
  STREAMHOUSE_FLUSS_PASSWORD: ${FLUSS_PASSWORD:-trial-fluss}
  STREAMHOUSE_FLUSS_REMOTE_STORAGE: s3://lake/fluss
  STREAMHOUSE_FLINK_STORAGE: s3://lake/flink
  STREAMHOUSE_WAREHOUSE: s3://lake/warehouse
  STREAMHOUSE_S3_ENDPOINT: http://s3:8333
  STREAMHOUSE_S3_REGION: us-east-1
  STREAMHOUSE_S3_ACCESS_KEY: streamhouse
  STREAMHOUSE_S3_SECRET_KEY: ${S3_SECRET_KEY:-trial-s3}

x-server-settings: &server-settings
  <<: *settings
  STREAMHOUSE_ADMIN_TOKEN: ${ADMIN_TOKEN:-trial-token}
  STREAMHOUSE_CATALOG_URL: postgresql://streamhouse@catalog:5432/streamhouse
  STREAMHOUSE_CATALOG_PASSWORD: ${CATALOG_PASSWORD:-trial-catalog}
  STREAMHOUSE_SECRET_KEY_FILE: /etc/streamhouse/secret.key
  STREAMHOUSE_LISTEN_ADDRESS: 0.0.0.0
  STREAMHOUSE_LISTEN_ALLOW_PLAINTEXT: "true"
  STREAMHOUSE_QUERY_MEMORY_LIMIT: 512MB

x-role: &role
  build: .
  restart: unless-stopped
  stop_grace_period: 90s
  mem_limit: 1g
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    bucket: {condition: service_completed_successfully}
  healthcheck:
    # The image has no HTTP client.
    test:
      - CMD
      - bash
      - -c
      - exec 3<>/dev/tcp/127.0.0.1/7480 && printf 'GET /v1/health HTTP/1.0\r\n\r\n' >&3 && head -n 1 <&3 | grep -q ' 200 '
    interval: 5s
    start_period: 5m

x-server: &server
  <<: *role
  command: [run, server]
  mem_limit: 2g
  configs:
    - {source: secret-key, target: /etc/streamhouse/secret.key}

x-postgres: &postgres
  image: postgres:17
  restart: unless-stopped
  healthcheck:
    # By TCP, which the server that runs the first scripts does not listen on.
    test: [CMD, pg_isready, --host, 127.0.0.1]
    interval: 2s
    start_period: 2m

services:
  server-0:
    <<: *server
    environment: {<<: *server-settings, STREAMHOUSE_NODE_ADDRESS: server-0}
    ports:
      - 127.0.0.1:${HTTP_PORT:-7480}:7480
      - 127.0.0.1:${POSTGRES_PORT:-7481}:7481
      - 127.0.0.1:${FLIGHT_PORT:-7482}:7482
      - 127.0.0.1:${REDIS_PORT:-7485}:7485
  server-1:
    <<: *server
    environment: {<<: *server-settings, STREAMHOUSE_NODE_ADDRESS: server-1}
    ports: ["127.0.0.1:${SECOND_HTTP_PORT:-7580}:7480"]

  zookeeper-0:
    <<: *role
    command: [run, zookeeper]
    environment: {<<: *settings, STREAMHOUSE_NODE_ADDRESS: zookeeper-0}
    mem_limit: 768m
    volumes: ["zookeeper-0:/var/lib/streamhouse"]
  coordinator:
    <<: *role
    command: [run, coordinator]
    environment: {<<: *settings, STREAMHOUSE_NODE_ADDRESS: coordinator}
  tablet-0:
    <<: *role
    command: [run, tablet]
    environment: {<<: *settings, STREAMHOUSE_NODE_ADDRESS: tablet-0}
    mem_limit: 1536m
    volumes: ["tablet-0:/var/lib/streamhouse"]
  tablet-1:
    <<: *role
    command: [run, tablet]
    environment: {<<: *settings, STREAMHOUSE_NODE_ADDRESS: tablet-1}
    mem_limit: 1536m
    volumes: ["tablet-1:/var/lib/streamhouse"]
  tablet-2:
    <<: *role
    command: [run, tablet]
    environment: {<<: *settings, STREAMHOUSE_NODE_ADDRESS: tablet-2}
    mem_limit: 1536m
    volumes: ["tablet-2:/var/lib/streamhouse"]

  jobmanager:
    <<: *role
    command: [run, jobmanager]
    environment: {<<: *settings, STREAMHOUSE_NODE_ADDRESS: jobmanager}
  taskmanager-0:
    <<: *role
    command: [run, taskmanager]
    environment: {<<: *settings, STREAMHOUSE_NODE_ADDRESS: taskmanager-0}
    mem_limit: 2g
  taskmanager-1:
    <<: *role
    command: [run, taskmanager]
    environment: {<<: *settings, STREAMHOUSE_NODE_ADDRESS: taskmanager-1}
    mem_limit: 2g

  catalog:
    <<: *postgres
    environment:
      POSTGRES_USER: streamhouse
      POSTGRES_PASSWORD: ${CATALOG_PASSWORD:-trial-catalog}
    volumes: ["catalog:/var/lib/postgresql/data"]

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    entrypoint: [weed]
    command:
      - -logtostderr
      - server
      - -dir=/data
      - -ip=s3
      - -ip.bind=0.0.0.0
      - -master.telemetry=false
      - -master.peers=none
      - -master.volumeSizeLimitMB=1024
      - -volume.max=64
      - -filer
      - -s3
      - -s3.config=/etc/seaweedfs/identities.json
      - -s3.port.iceberg=0
    configs:
      - {source: s3-identities, target: /etc/seaweedfs/identities.json}
    volumes: ["s3:/data"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/status"]
      interval: 2s
      start_period: 2m
  bucket:
    image: chrislusf/seaweedfs:4.18
    entrypoint: [sh, -c]
    command:
      - |
        exists() { echo s3.bucket.list | weed shell -master=s3:9333 | grep -qw lake; }
        exists || { echo s3.bucket.create -name lake | weed shell -master=s3:9333; exists; }
    depends_on:
      s3: {condition: service_healthy}

  # The demo's source, its customers, and the statement that replicates it.
  shop:
    <<: *postgres
    command: [postgres, -c, wal_level=logical]
    environment:
      POSTGRES_USER: shop
      POSTGRES_PASSWORD: ${SHOP_PASSWORD:-trial-shop}
    volumes:
      - shop:/var/lib/postgresql/data
      - ./server/src/main/resources/io/streamhouse/server/cli/shop.sql:/docker-entrypoint-initdb.d/shop.sql:ro
  customers:
    image: postgres:17
    restart: unless-stopped
    init: true
    entrypoint: [sh, -c]
    command: ['printf "%s\n" "SELECT trade() \\watch 0.02" | psql --quiet --output /dev/null']
    environment:
      PGHOST: shop
      PGUSER: shop
      PGPASSWORD: ${SHOP_PASSWORD:-trial-shop}
    depends_on:
      shop: {condition: service_healthy}
  replicate:
    build: .
    restart: on-failure:5
    command: [sql, -e, "CREATE SOURCE IF NOT EXISTS shop FROM POSTGRES 'postgresql://shop:${SHOP_PASSWORD:-trial-shop}@shop:5432/shop'"]
    environment:
      STREAMHOUSE_URL: http://server-0:7480
      STREAMHOUSE_TOKEN: ${ADMIN_TOKEN:-trial-token}
    depends_on:
      server-0: {condition: service_healthy}
      shop: {condition: service_healthy}

  kafka:
    profiles: [kafka]
    image: apache/kafka:4.2.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1

  trino:
    profiles: [trino]
    build: {context: ., target: trino}
    mem_limit: 3g
    environment:
      STREAMHOUSE_TOKEN: ${ADMIN_TOKEN:-trial-token}
      S3_SECRET_KEY: ${S3_SECRET_KEY:-trial-s3}
    configs:
      - {source: trino-catalog, target: /etc/trino/catalog/house.properties}

  starrocks:
    profiles: [starrocks]
    image: starrocks/allin1-ubuntu:3.5.0

configs:
  secret-key:
    content: "${SECRET_KEY:-0000000000000000000000000000000000000000000000000000000000000000}"
  s3-identities:
    content: |
      {"identities": [{"name": "streamhouse", "actions": ["Admin", "Read", "Write", "List", "Tagging"],
        "credentials": [{"accessKey": "streamhouse", "secretKey": "${S3_SECRET_KEY:-trial-s3}"}]}]}
  trino-catalog:
    content: |
      connector.name=streamhouse
      streamhouse.url=http://server-0:7480
      streamhouse.token=$${ENV:STREAMHOUSE_TOKEN}
      fs.s3.enabled=true
      s3.endpoint=http://s3:8333
      s3.region=us-east-1
      s3.path-style-access=true
      s3.aws-access-key=streamhouse
      s3.aws-secret-key=$${ENV:S3_SECRET_KEY}

volumes:
  zookeeper-0:
  tablet-0:
  tablet-1:
  tablet-2:
  catalog:
  s3:
  shop:
