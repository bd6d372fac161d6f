# One release is one institution in one federation. Name the release after the Federation.
# docs/chart-values.md describes every value.

# This institution's name in the terms. On Fabric, its MSP id.
member: ""

# An existing Secret whose entry `key` holds 32 random bytes. They seal this member's scores until the reveal.
ballotSecret: ""

graph:
  # Where the graph is: a Secret (up to 1 MiB) or a PersistentVolumeClaim. Set one.
  secret: ""
  claim: ""
  # Or a ConfigMap, for a graph that is not private: Kubernetes' `view` role can read it.
  configMap: ""
  # The file or folder within it.
  path: ""
  # A reviewed file of suggestions within it. Links rejected there are not suggested again.
  decisions: ""
  # Columns and relation names, for files that need them.
  read: {}

# Differential privacy for all that this member publishes, such as {epsilon: 8}. See docs/differential-privacy.md.
privacy: {}

ledger:
  # fabric, or embedded for a trial on sharedClaim.
  kind: fabric
  # An existing Secret with the entries profile.yaml, cert.pem and key.pem.
  identitySecret: ""
  channel: fedkg
  chaincode: fedkg

# Every member's store, by the member's name, as in the configuration of `fedkg member run`.
stores: {}
# An existing Secret, mounted at /credentials/stores. Its entry `credentials` is an AWS credentials file.
storeSecret: ""

# For a trial: a claim that every member's pods mount at /shared, for the embedded ledger and folder stores.
sharedClaim: ""

# The volume for private parameters and results. Uninstalling keeps it.
data:
  existingClaim: ""
  size: 2Gi
  storageClass: ""

image:
  registry: localhost/fedkg
  # With none, the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}

operator:
  # Finished FederationRounds to keep.
  roundHistoryLimit: 5
  resources:
    requests: {cpu: 50m, memory: 150Mi}
    limits: {memory: 512Mi}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

jobs:
  # A whole image reference that replaces the worker's, such as a CUDA build.
  image: ""
  # A Job older than this is replaced, or just ended if no operator is left.
  activeDeadlineSeconds: 86400
  # How often a Job starts another pod after a failure.
  backoffLimit: 3
  # Of the account of the Jobs and of `helm test`, such as eks.amazonaws.com/role-arn.
  serviceAccountAnnotations: {}
  resources:
    requests: {cpu: 250m, memory: 1Gi}
    limits: {memory: 4Gi}
  runtimeClassName: ""
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  # For one kind of Job, each of these replaces the one above: image, resources, runtimeClassName, podAnnotations,
  # nodeSelector, tolerations and affinity. The completion follows `trainer`.
  trainer: {}
  committee: {}

# The idle pod from which the results are copied. It also tolerates what the Jobs do.
results:
  nodeSelector: {}
  tolerations: []
  affinity: {}

# The chaincode server that this institution's peers dial. It runs when the ledger is Fabric.
chaincode:
  enabled: true
  # One for each definition, and so two during an upgrade: {sequence: 1, packageId: "fedkg:..."}.
  servers: []
  # An existing Secret with the entries tls.crt, tls.key and ca.crt (the authority behind the peers' certificates).
  tlsSecret: ""
  service:
    type: ClusterIP
    port: 9999
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 512Mi}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

# This institution's own Fabric peer. `fedkg consortium join` switches on all three servers.
peer:
  enabled: false
  image: docker.io/hyperledger/fabric-peer:3.1.5
  # An existing Secret with the entries cert.pem, key.pem and ca.pem (its MSP), and tls.crt, tls.key and ca.crt.
  secret: ""
  size: 5Gi
  storageClass: ""
  resources:
    requests: {cpu: 50m, memory: 128Mi}
    limits: {memory: 1Gi}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

# Its Raft orderer.
orderer:
  enabled: false
  image: docker.io/hyperledger/fabric-orderer:3.1.5
  # An existing Secret with the entries cert.pem, key.pem and ca.pem (its MSP), and tls.crt, tls.key and ca.crt.
  secret: ""
  size: 5Gi
  storageClass: ""
  resources:
    requests: {cpu: 20m, memory: 64Mi}
    limits: {memory: 1Gi}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

# Its S3 server.
store:
  enabled: false
  image: docker.io/chrislusf/seaweedfs:4.30
  # An existing Secret with the entries tls.crt, tls.key, ca.crt, readers.crt and s3.json.
  secret: ""
  size: 10Gi
  storageClass: ""
  resources:
    requests: {cpu: 20m, memory: 192Mi}
    limits: {memory: 1Gi}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

# How other members reach those servers: the orderer on `port`, the peer and the store on the next two.
public:
  host: ""
  port: 7050
  type: LoadBalancer
  annotations:
    # On EKS, a load balancer is otherwise internal.
    service.beta.kubernetes.io/aws-load-balancer-scheme: internet-facing
  # A name of that Service which is in the orderer's certificate. The peer then reaches its own orderer by it.
  internalHost: ""

networkPolicy:
  enabled: true
  # Who may reach the chaincode server. With none, anyone who passes its mutual TLS.
  chaincodeFrom: []
  # Who may read metrics.
  metricsFrom:
    - namespaceSelector: {}
  # Where the pods may connect. They need DNS, the API server, the chaincode server and every member's servers.
  egress:
    - {}

# Each needs something in the cluster that finds it by its labels. See docs/monitoring.md.
monitoring:
  podMonitor: {enabled: false, labels: {}, interval: 30s}
  prometheusRule: {enabled: false, labels: {}, runbookUrl: docs/runbooks.md}
  dashboard: {enabled: false, labels: {grafana_dashboard: "1"}}
