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
    - zhongxue-maths
  relations:
    - {name: prerequisite_of, acyclic: true}
    - {name: part_of, acyclic: true}
    - {name: related_to, symmetric: true}
    - {name: assesses}
    - {name: uses}
  model:
    # These schools let each other learn which topics link to which. README.md says what that reveals.
    sharing: content
