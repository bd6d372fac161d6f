# The orderer's settings. Its MSP id comes from the environment.
General:
  ListenAddress: 0.0.0.0
  ListenPort: 7050
  TLS:
    Enabled: true
    Certificate: /credentials/tls.crt
    PrivateKey: /credentials/tls.key
    RootCAs: [/credentials/ca.crt]
  Cluster:
    ClientCertificate: /credentials/tls.crt
    ClientPrivateKey: /credentials/tls.key
  # By default, an orderer that comes back may not be dialled for two minutes.
  Backoff: {BaseDelay: 200ms, Multiplier: 1.6, MaxDelay: 1s}
  Keepalive: {ServerMinInterval: 5s, ServerInterval: 7200s, ServerTimeout: 20s}
  LocalMSPDir: /credentials/msp
  LocalMSPID: ""
FileLedger: {Location: /var/hyperledger/production/ledger}
Consensus:
  WALDir: /var/hyperledger/production/wal
  SnapDir: /var/hyperledger/production/snapshots
# Reached with `kubectl port-forward` only.
Admin:
  ListenAddress: 127.0.0.1:7053
  TLS:
    Enabled: true
    Certificate: /credentials/tls.crt
    PrivateKey: /credentials/tls.key
    ClientAuthRequired: true
    ClientRootCAs: [/credentials/ca.crt]
ChannelParticipation: {Enabled: true, MaxRequestBodySize: 10 MB}
Operations: {ListenAddress: "127.0.0.1:8443"}
Metrics: {Provider: disabled}
