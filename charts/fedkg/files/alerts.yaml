# A Prometheus rule file. The chart narrows each member!="" to its own release's federation and member.
groups:
  - name: fedkg
    rules:
      - alert: FedkgRoundStalled
        expr: |
          (
            max by (federation, member) (time() - fedkg_phase_deadline_timestamp_seconds{member!=""}) > 0
            or max by (federation, member) (fedkg_consecutive_abandoned_rounds{member!=""}) >= 2
          )
          unless on (federation, member)
            (fedkg_paused == 1 or fedkg_ledger_up == 0 or fedkg_phase{phase="finished"} == 1)
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.federation }} is past a deadline, or its rounds make no model."
          runbook_url: docs/runbooks.md#fedkgroundstalled

      - alert: FedkgQuorumLost
        expr: |
          max by (federation, member) (fedkg_quorum{member!=""} - fedkg_deadline_statements) > 0
          and on (federation, member) fedkg_phase_deadline_timestamp_seconds < time()
          unless on (federation, member) (fedkg_paused == 1 or fedkg_ledger_up == 0)
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.federation }} cannot go on: its quorum is short by {{ $value }}."
          runbook_url: docs/runbooks.md#fedkgquorumlost

      - alert: FedkgOwnUpdatesRejected
        expr: |
          max by (federation, member) (
            fedkg_consecutive_rejections{member!=""} >= 3
            and on (federation, member, subject) label_replace(fedkg_round, "subject", "$1", "member", "(.*)")
          )
          unless on (federation, member) fedkg_phase{phase="finished"} == 1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.federation }} rejected the last {{ $value }} updates of {{ $labels.member }}."
          runbook_url: docs/runbooks.md#fedkgownupdatesrejected

      - alert: FedkgTrustCollapsed
        expr: |
          min by (federation, member, subject) (fedkg_trust_ratio{member!=""}) < 0.3
          unless on (federation, member) fedkg_phase{phase="finished"} == 1
        labels: {severity: warning}
        annotations:
          summary: "Trust in {{ $labels.subject }} has fallen to {{ $value }} in {{ $labels.federation }}."
          runbook_url: docs/runbooks.md#fedkgtrustcollapsed

      # increase() would miss what happened while one pod replaced another. These counters never reset.
      - alert: FedkgAggregatesDisagree
        expr: |
          max by (federation, member) (
            max by (federation, member, subject) (fedkg_incidents_total{member!="", reason="false-aggregate"})
            > min by (federation, member, subject) (min_over_time(fedkg_incidents_total{reason="false-aggregate"}[1h]))
            or max by (federation, member) (fedkg_failed_aggregations_total{member!=""})
            > min by (federation, member) (min_over_time(fedkg_failed_aggregations_total[1h]))
          )
        labels: {severity: critical}
        annotations:
          summary: "The aggregators of {{ $labels.federation }} did not all reach one model within the last hour."
          runbook_url: docs/runbooks.md#fedkgaggregatesdisagree

      - alert: FedkgLedgerUnreachable
        expr: max by (federation, member) (fedkg_ledger_up{member!=""}) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.member }} cannot read the ledger of {{ $labels.federation }}."
          runbook_url: docs/runbooks.md#fedkgledgerunreachable

      # The last value bridges the gap between one Job and the next.
      # A Job that cannot reach its own store ends before it reports, and the operator speaks for it.
      - alert: FedkgStoreUnreachable
        expr: |
          max by (federation, member, subject) (last_over_time(fedkg_store_up{member!=""}[90s])) == 0
          or max by (federation, member, subject) (
            label_replace(fedkg_job_failing{member!="", reason="StoreUnreachable"}, "subject", "$1", "member", "(.*)")
          )
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.member }} cannot reach the store of {{ $labels.subject }}."
          runbook_url: docs/runbooks.md#fedkgstoreunreachable

      - alert: FedkgCertificateExpiring
        expr: |
          min by (federation, member, certificate) (fedkg_certificate_expiry_timestamp_seconds{member!=""})
          - time() < 14 * 86400
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.certificate }} certificate of {{ $labels.member }} has under 14 days left."
          runbook_url: docs/runbooks.md#fedkgcertificateexpiring

      - alert: FedkgJobFailing
        expr: max by (federation, member, reason) (fedkg_job_failing{member!="", reason!="StoreUnreachable"})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The Job of {{ $labels.member }} cannot work: {{ $labels.reason }}."
          runbook_url: docs/runbooks.md#fedkgjobfailing

      - alert: FedkgMemberSilent
        expr: |
          group by (federation, member) (last_over_time(fedkg_ledger_up{member!=""}[6h]))
          unless on (federation, member)
            (fedkg_ledger_up or last_over_time(fedkg_phase{phase="finished"}[6h]) == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.member }} has stopped reporting before {{ $labels.federation }} finished."
          runbook_url: docs/runbooks.md#fedkgmembersilent
