# The terms. Every institution applies this same file, and so consents to them.
apiVersion: fedkg.io/v1alpha1
kind: Federation
metadata:
  name: schools
spec:
  members: [primary-school, middle-school, high-school, technical-college]
  relations:
    - {name: prerequisite_of, acyclic: true}
    - {name: part_of, acyclic: true}
    - {name: related_to, symmetric: true}
    - {name: assesses}
    - {name: uses}
