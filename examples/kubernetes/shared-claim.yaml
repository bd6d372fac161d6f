# The volume of values-trial.yaml. On a cluster of several nodes it must be ReadWriteOnce all the same:
# the embedded ledger is a SQLite file, which only processes on one machine can share.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: shared
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 2Gi}
