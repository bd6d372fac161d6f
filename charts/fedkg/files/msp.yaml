# An MSP folder's config.yaml: a certificate's organisational unit gives its role.
NodeOUs:
  Enable: true
  AdminOUIdentifier: {OrganizationalUnitIdentifier: admin}
  ClientOUIdentifier: {OrganizationalUnitIdentifier: client}
  PeerOUIdentifier: {OrganizationalUnitIdentifier: peer}
  OrdererOUIdentifier: {OrganizationalUnitIdentifier: orderer}
