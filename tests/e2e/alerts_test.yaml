# For `promtool test rules`. One sample a minute; the clock starts at 0.
rule_files: [../../charts/fedkg/files/alerts.yaml]
tests:
  - name: A deadline passes at 5m without a quorum, and the phase closes at 21m
    interval: 1m
    input_series:
      - series: 'fedkg_phase_deadline_timestamp_seconds{federation="schools", member="high-school"}'
        values: 300x20 9000x10
      - series: 'fedkg_quorum{federation="schools", member="high-school"}'
        values: 3x30
      - series: 'fedkg_deadline_statements{federation="schools", member="high-school"}'
        values: 0x4 2x15 0x10
    alert_rule_test:
      - {alertname: FedkgRoundStalled, eval_time: 5m}
      - alertname: FedkgRoundStalled
        eval_time: 7m
        exp_alerts:
          - exp_labels: {federation: schools, member: high-school, severity: warning}
            exp_annotations:
              summary: "schools is past a deadline, or its rounds make no model."
              runbook_url: docs/runbooks.md#fedkgroundstalled
      - {alertname: FedkgRoundStalled, eval_time: 21m}
      - {alertname: FedkgQuorumLost, eval_time: 15m}
      - alertname: FedkgQuorumLost
        eval_time: 16m
        exp_alerts:
          - exp_labels: {federation: schools, member: high-school, severity: critical}
            exp_annotations:
              summary: "schools cannot go on: its quorum is short by 1."
              runbook_url: docs/runbooks.md#fedkgquorumlost
      - {alertname: FedkgQuorumLost, eval_time: 21m}

  - name: A quorum states the deadline, and nobody closes the phase
    interval: 1m
    input_series:
      - series: 'fedkg_phase_deadline_timestamp_seconds{federation="schools", member="high-school"}'
        values: 300x20
      - series: 'fedkg_quorum{federation="schools", member="high-school"}'
        values: 3x20
      - series: 'fedkg_deadline_statements{federation="schools", member="high-school"}'
        values: 3x20
    alert_rule_test:
      - alertname: FedkgRoundStalled
        eval_time: 20m
        exp_alerts:
          - exp_labels: {federation: schools, member: high-school, severity: warning}
            exp_annotations:
              summary: "schools is past a deadline, or its rounds make no model."
              runbook_url: docs/runbooks.md#fedkgroundstalled
      - {alertname: FedkgQuorumLost, eval_time: 20m}

  - name: Rounds are abandoned
    interval: 1m
    input_series:
      - series: 'fedkg_consecutive_abandoned_rounds{federation="schools", member="high-school"}'
        values: 1x4 2x4 0x4
    alert_rule_test:
      - {alertname: FedkgRoundStalled, eval_time: 4m}
      - alertname: FedkgRoundStalled
        eval_time: 7m
        exp_alerts:
          - exp_labels: {federation: schools, member: high-school, severity: warning}
            exp_annotations:
              summary: "schools is past a deadline, or its rounds make no model."
              runbook_url: docs/runbooks.md#fedkgroundstalled
      - {alertname: FedkgRoundStalled, eval_time: 10m}

  - name: A member that applied no round waits on purpose
    interval: 1m
    input_series:
      - series: 'fedkg_phase_deadline_timestamp_seconds{federation="schools", member="high-school"}'
        values: 60x20
      - series: 'fedkg_quorum{federation="schools", member="high-school"}'
        values: 3x20
      - series: 'fedkg_deadline_statements{federation="schools", member="high-school"}'
        values: 0x20
      - series: 'fedkg_paused{federation="schools", member="high-school"}'
        values: 1x20
    alert_rule_test:
      - {alertname: FedkgRoundStalled, eval_time: 20m}
      - {alertname: FedkgQuorumLost, eval_time: 20m}

  - name: The ledger is down, so its last known deadline says nothing
    interval: 1m
    input_series:
      - series: 'fedkg_ledger_up{federation="schools", member="high-school"}'
        values: 1 0x19 1x5
      - series: 'fedkg_phase_deadline_timestamp_seconds{federation="schools", member="high-school"}'
        values: 120x20 9000x5
      - series: 'fedkg_quorum{federation="schools", member="high-school"}'
        values: 3x26
      - series: 'fedkg_deadline_statements{federation="schools", member="high-school"}'
        values: 0x26
    alert_rule_test:
      - {alertname: FedkgLedgerUnreachable, eval_time: 2m}
      - alertname: FedkgLedgerUnreachable
        eval_time: 3m
        exp_alerts:
          - exp_labels: {federation: schools, member: high-school, severity: critical}
            exp_annotations:
              summary: "high-school cannot read the ledger of schools."
              runbook_url: docs/runbooks.md#fedkgledgerunreachable
      - {alertname: FedkgLedgerUnreachable, eval_time: 21m}
      - {alertname: FedkgRoundStalled, eval_time: 20m}
      - {alertname: FedkgQuorumLost, eval_time: 20m}

  - name: Our updates are rejected, and another member's all along
    interval: 1m
    input_series:
      - series: 'fedkg_round{federation="schools", member="high-school"}'
        values: 1+1x9
      - series: 'fedkg_consecutive_rejections{federation="schools", member="high-school", subject="high-school"}'
        values: 0 1 2 3 4 0
      - series: 'fedkg_consecutive_rejections{federation="schools", member="high-school", subject="other"}'
        values: 9x5
    alert_rule_test:
      - {alertname: FedkgOwnUpdatesRejected, eval_time: 2m}
      - alertname: FedkgOwnUpdatesRejected
        eval_time: 3m
        exp_alerts:
          - exp_labels: {federation: schools, member: high-school, severity: warning}
            exp_annotations:
              summary: "schools rejected the last 3 updates of high-school."
              runbook_url: docs/runbooks.md#fedkgownupdatesrejected
      - {alertname: FedkgOwnUpdatesRejected, eval_time: 5m}

  - name: Trust outlasts one offence, collapses at the second, and recovers
    interval: 1m
    input_series:
      - series: 'fedkg_trust_ratio{federation="schools", member="high-school", subject="other"}'
        values: 0.5 0.33 0.22 0.25 0.34
    alert_rule_test:
      - {alertname: FedkgTrustCollapsed, eval_time: 1m}
      - alertname: FedkgTrustCollapsed
        eval_time: 2m
        exp_alerts:
          - exp_labels: {federation: schools, member: high-school, severity: warning, subject: other}
            exp_annotations:
              summary: "Trust in other has fallen to 0.22 in schools."
              runbook_url: docs/runbooks.md#fedkgtrustcollapsed
      - {alertname: FedkgTrustCollapsed, eval_time: 4m}

  - name: A finished federation alerts nobody
    interval: 1m
    input_series:
      - series: 'fedkg_phase{federation="schools", member="high-school", phase="finished"}'
        values: 1x9
      - series: 'fedkg_round{federation="schools", member="high-school"}'
        values: 30x9
      - series: 'fedkg_trust_ratio{federation="schools", member="high-school", subject="other"}'
        values: 0.1x9
      - series: 'fedkg_consecutive_rejections{federation="schools", member="high-school", subject="high-school"}'
        values: 9x9
      - series: 'fedkg_consecutive_abandoned_rounds{federation="schools", member="high-school"}'
        values: 3x9
      - series: 'fedkg_ledger_up{federation="schools", member="high-school"}'
        values: 1x9 stale
    alert_rule_test:
      - {alertname: FedkgTrustCollapsed, eval_time: 9m}
      - {alertname: FedkgOwnUpdatesRejected, eval_time: 9m}
      - {alertname: FedkgRoundStalled, eval_time: 9m}
      - {alertname: FedkgMemberSilent, eval_time: 30m}

  - name: A false aggregate lands while one pod replaces another
    interval: 1m
    input_series:
      - series: 'fedkg_incidents_total{federation="schools", member="high-school", subject="other", reason="false-aggregate", pod="a"}'
        values: 1x4 stale
      - series: 'fedkg_incidents_total{federation="schools", member="high-school", subject="other", reason="false-aggregate", pod="b"}'
        values: _x7 2x70
    alert_rule_test:
      - {alertname: FedkgAggregatesDisagree, eval_time: 4m}
      - alertname: FedkgAggregatesDisagree
        eval_time: 8m
        exp_alerts:
          - exp_labels: {federation: schools, member: high-school, severity: critical}
            exp_annotations:
              summary: "The aggregators of schools did not all reach one model within the last hour."
              runbook_url: docs/runbooks.md#fedkgaggregatesdisagree
      - {alertname: FedkgAggregatesDisagree, eval_time: 66m}

  - name: Too few aggregates agree
    interval: 1m
    input_series:
      - series: 'fedkg_failed_aggregations_total{federation="schools", member="high-school"}'
        values: 0x4 1x70
    alert_rule_test:
      - {alertname: FedkgAggregatesDisagree, eval_time: 4m}
      - alertname: FedkgAggregatesDisagree
        eval_time: 5m
        exp_alerts:
          - exp_labels: {federation: schools, member: high-school, severity: critical}
            exp_annotations:
              summary: "The aggregators of schools did not all reach one model within the last hour."
              runbook_url: docs/runbooks.md#fedkgaggregatesdisagree
      - {alertname: FedkgAggregatesDisagree, eval_time: 66m}

  - name: Another member's store is down
    interval: 1m
    input_series:
      - series: 'fedkg_store_up{federation="schools", member="high-school", subject="other"}'
        values: 1 0x4 1
    alert_rule_test:
      - {alertname: FedkgStoreUnreachable, eval_time: 2m}
      - alertname: FedkgStoreUnreachable
        eval_time: 3m
        exp_alerts:
          - exp_labels: {federation: schools, member: high-school, severity: warning, subject: other}
            exp_annotations:
              summary: "high-school cannot reach the store of other."
              runbook_url: docs/runbooks.md#fedkgstoreunreachable
      - {alertname: FedkgStoreUnreachable, eval_time: 6m}

  - name: Our own store keeps the Job from starting
    interval: 1m
    input_series:
      - series: 'fedkg_job_failing{federation="schools", member="high-school", reason="StoreUnreachable"}'
        values: 1x7 stale
    alert_rule_test:
      - alertname: FedkgStoreUnreachable
        eval_time: 7m
        exp_alerts:
          - exp_labels: {federation: schools, member: high-school, severity: warning, subject: high-school}
            exp_annotations:
              summary: "high-school cannot reach the store of high-school."
              runbook_url: docs/runbooks.md#fedkgstoreunreachable
      - {alertname: FedkgStoreUnreachable, eval_time: 8m}
      - {alertname: FedkgJobFailing, eval_time: 7m}

  - name: A certificate comes within 14 days at 5m, and is renewed
    interval: 1m
    input_series:
      - series: 'fedkg_certificate_expiry_timestamp_seconds{federation="schools", member="high-school", certificate="identity"}'
        values: 1209900x9 31536000
    alert_rule_test:
      - {alertname: FedkgCertificateExpiring, eval_time: 4m}
      - alertname: FedkgCertificateExpiring
        eval_time: 6m
        exp_alerts:
          - exp_labels: {federation: schools, member: high-school, severity: warning, certificate: identity}
            exp_annotations:
              summary: "The identity certificate of high-school has under 14 days left."
              runbook_url: docs/runbooks.md#fedkgcertificateexpiring
      - {alertname: FedkgCertificateExpiring, eval_time: 10m}

  - name: The Job runs out of memory
    interval: 1m
    input_series:
      - series: 'fedkg_job_failing{federation="schools", member="high-school", reason="OutOfMemory"}'
        values: 1x7 stale
    alert_rule_test:
      - {alertname: FedkgJobFailing, eval_time: 4m}
      - alertname: FedkgJobFailing
        eval_time: 5m
        exp_alerts:
          - exp_labels: {federation: schools, member: high-school, severity: warning, reason: OutOfMemory}
            exp_annotations:
              summary: "The Job of high-school cannot work: OutOfMemory."
              runbook_url: docs/runbooks.md#fedkgjobfailing
      - {alertname: FedkgJobFailing, eval_time: 8m}

  - name: The operator is gone, and a new pod follows
    interval: 1m
    input_series:
      - series: 'fedkg_ledger_up{federation="schools", member="high-school", pod="a"}'
        values: 1x4 stale
      - series: 'fedkg_ledger_up{federation="schools", member="high-school", pod="b"}'
        values: _x15 1x5
    alert_rule_test:
      - {alertname: FedkgMemberSilent, eval_time: 9m}
      - alertname: FedkgMemberSilent
        eval_time: 10m
        exp_alerts:
          - exp_labels: {federation: schools, member: high-school, severity: critical}
            exp_annotations:
              summary: "high-school has stopped reporting before schools finished."
              runbook_url: docs/runbooks.md#fedkgmembersilent
      - {alertname: FedkgMemberSilent, eval_time: 15m}
