# A trial in one namespace: the members share a volume that holds the embedded ledger and their stores.
graph:
  secret: graphs
ledger:
  kind: embedded
sharedClaim: shared
stores:
  primary-school: {kind: folder, path: /shared/primary-school}
  middle-school: {kind: folder, path: /shared/middle-school}
  high-school: {kind: folder, path: /shared/high-school}
  technical-college: {kind: folder, path: /shared/technical-college}
jobs:
  resources:
    requests: {cpu: 100m, memory: 512Mi}
    limits: {cpu: 1, memory: 2Gi}
