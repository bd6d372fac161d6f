apiVersion: v2
name: fedkg
description: One institution's part in a federation that completes knowledge graphs
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
keywords: [federated-learning, knowledge-graph, hyperledger-fabric]
