# The peer's settings. Its name and its public address come from the environment.
# Without vm.endpoint, it never looks for Docker.
peer:
  networkId: fedkg
  listenAddress: 0.0.0.0:7051
  chaincodeListenAddress: 127.0.0.1:7052
  localMspType: bccsp
  mspConfigPath: /credentials/msp
  fileSystemPath: /var/hyperledger/production
  BCCSP: {Default: SW, SW: {Hash: SHA2, Security: 256}}
  authentication: {timewindow: 15m}
  tls:
    enabled: true
    cert: {file: /credentials/tls.crt}
    key: {file: /credentials/tls.key}
    rootcert: {file: /credentials/ca.crt}
  # Gateways ping every 10 s, and by default would be hung up on for it.
  keepalive: {minInterval: 5s}
  gateway: {enabled: true, dialTimeout: 3s}
  discovery: {enabled: true}
  gossip:
    orgLeader: true
    useLeaderElection: false
    # With the default timers, peers take half a minute to find each other.
    reconnectInterval: 1s
    # By default a peer gives up on another after 120 tries, which is sooner than a founder's DNS may be set.
    maxConnectionAttempts: 2000000000
    aliveTimeInterval: 2s
    aliveExpirationTimeout: 25s
    state: {enabled: false}
    # The only private data are this organisation's chaincode approvals, of which the hashes suffice.
    pvtData: {pushAckTimeout: 3s, pullRetryThreshold: 1s, reconciliationEnabled: false}
  deliveryclient: {blockGossipEnabled: false, reConnectBackoffThreshold: 1s}
  handlers:
    authFilters: [{name: DefaultAuth}, {name: ExpirationCheck}, {name: TimeWindowCheck}]
    decorators: [{name: DefaultDecorator}]
    endorsers: {escc: {name: DefaultEndorsement}}
    validators: {vscc: {name: DefaultValidation}}
chaincode:
  mode: net
  executetimeout: 30s
  installTimeout: 300s
  startuptimeout: 300s
  runtimeParams: {useWriteBatch: true, useGetMultipleKeys: true}
  externalBuilders: [{name: ccaas_builder, path: /opt/hyperledger/ccaas_builder}]
  system: {_lifecycle: enable, cscc: enable, qscc: enable}
ledger:
  state: {stateDatabase: goleveldb, totalQueryLimit: 100000}
  snapshots: {rootDir: /var/hyperledger/production/snapshots}
operations: {listenAddress: "127.0.0.1:9443"}
metrics: {provider: disabled}
