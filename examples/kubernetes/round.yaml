# Take part in round 1, and in each round after it until the model is final.
apiVersion: fedkg.io/v1alpha1
kind: FederationRound
metadata:
  name: schools-1
spec:
  federation: schools
  round: 1
  untilConverged: true
