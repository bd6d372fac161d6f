apiVersion: fedkg.io/v1alpha1
kind: Federation
metadata:
  name: schools
spec:
  members:
    - high-school
    - middle-school
    - primary-school
    - technical-college
    - university-computing
    - zhongxue-physics
  relations:
    - {name: prerequisite_of, acyclic: true}
    - {name: part_of, acyclic: true}
    - {name: related_to, symmetric: true}
    - {name: assesses}
    - {name: uses}
