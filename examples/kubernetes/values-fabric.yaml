# One institution on Fabric and S3. docs/kubernetes.md shows how to make the Secrets.
member: primary-school
ballotSecret: fedkg-ballot
graph:
  secret: graph
  path: graph.csv
ledger:
  identitySecret: fedkg-identity
chaincode:
  servers:
    - {sequence: 1, packageId: "fedkg:REPLACE-WITH-THE-PACKAGE-HASH"}
  tlsSecret: fedkg-chaincode-tls
storeSecret: fedkg-stores
stores:
  primary-school: {kind: s3, endpoint: "https://s3.primary.example.org", bucket: fedkg}
  middle-school: {kind: s3, endpoint: "https://s3.middle.example.org", bucket: fedkg}
  high-school: {kind: s3, endpoint: "https://s3.high.example.org", bucket: fedkg}
  technical-college: {kind: s3, endpoint: "https://s3.college.example.org", bucket: fedkg}
