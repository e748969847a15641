# docs/kubernetes.md describes these values. An installation needs secret, catalog.url, storage, and tls.secret or tls.allowPlaintext.

# No image is published: build the Dockerfile and push it to your own registry.
image:
  repository: streamhouse
  # The chart's appVersion if empty. A role's section may have an imageTag of its own, to upgrade one role at a time.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# The name of a Secret of yours with the keys admin-token, secret-key, catalog-password and fluss-password.
# It may also have s3-access-key and s3-secret-key; without them the AWS SDK looks for credentials.
secret: ""

catalog:
  # postgresql://user@host:5432/database, without the password.
  url: ""

# s3://bucket/prefix. The lake, Fluss's remote storage and Flink's checkpoints are in folders below it.
storage: ""

s3:
  endpoint: ""
  region: ""

tls:
  # The name of a Secret of the type kubernetes.io/tls, with its key in PKCS #8.
  secret: ""
  allowPlaintext: false

# Further keys of the configuration file, such as query.memory_limit: 4GB.
config: {}

# Runs no pods and keeps all else, as a backup or a restore needs.
stopped: false

clusterDomain: cluster.local

service:
  type: ClusterIP
  annotations: {}

serviceAccount:
  annotations: {}

# A role without a volume keeps its scratch files on the node. Give it one for large queries or copies.
server:
  replicas: 2
  resources:
    requests: {cpu: "1", memory: 6Gi}
    limits: {memory: 6Gi}

zookeeper:
  # host:port,host:port of a ZooKeeper of your own, in place of these pods.
  external: ""
  replicas: 3
  resources:
    requests: {cpu: 100m, memory: 768Mi}
    limits: {memory: 768Mi}
  volume: {size: 5Gi, storageClass: ""}

fluss:
  # host:port,host:port of a Fluss of your own, in place of the coordinator and the tablet servers.
  external: ""
  user: streamhouse
  # How many tablet servers keep each table.
  replicas: 3

coordinator:
  # Fluss has no standby for it.
  replicas: 1
  resources:
    requests: {cpu: 250m, memory: 1Gi}
    limits: {memory: 1Gi}

tablet:
  replicas: 3
  resources:
    requests: {cpu: "1", memory: 4Gi}
    limits: {memory: 4Gi}
  volume: {size: 100Gi, storageClass: ""}

flink:
  # The URL of a Flink of your own, in place of the job managers and the task managers.
  external: ""

jobmanager:
  replicas: 2
  resources:
    requests: {cpu: 250m, memory: 2Gi}
    limits: {memory: 2Gi}

taskmanager:
  replicas: 2
  resources:
    requests: {cpu: "2", memory: 6Gi}
    limits: {memory: 6Gi}

# For the pods of every role. A role's section may set any of these for its own pods instead.
pods:
  javaOptions: ""
  env: []
  envFrom: []
  volumes: []
  volumeMounts: []
  annotations: {}
  nodeSelector: {}
  tolerations: []
  # If empty, the pods of one role prefer different nodes.
  affinity: {}
  priorityClassName: ""

# null leaves the choice to the cluster, as OpenShift wants.
user: 10001

networkPolicy:
  enabled: true
  # Peers that may reach the HTTP, Postgres, Flight and Redis ports. If empty, all may.
  clients: []
  # Peers that may reach every port, and so are trusted like administrators: an external Fluss or Flink, for one.
  trusted: []

# These need the Prometheus Operator, and Grafana's sidecar for dashboards.
monitoring:
  labels: {}
  podMonitor: false
  rules: false
  dashboard: false
  # How much log a source may keep for Streamhouse before an alert.
  retainedLogBytes: 5000000000
