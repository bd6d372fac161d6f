{{- with .Values.monitoring.podMonitor }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {{- include "fedkg.monitoringMetadata" (list $ "metrics" .labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: fedkg
      app.kubernetes.io/instance: {{ quote $.Release.Name }}
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [operator, worker]}
  podMetricsEndpoints:
    - {port: metrics, interval: {{ quote .interval }}}
{{- end }}
{{- end }}

{{- with .Values.monitoring.prometheusRule }}
{{- if .enabled }}
{{- $ours := printf "federation=%q, member=%q" $.Release.Name $.Values.member }}
{{- $groups := ($.Files.Get "files/alerts.yaml" | fromYaml).groups }}
{{- $runbooks := .runbookUrl }}
{{- range (first $groups).rules }}
{{- $_ := set . "expr" (replace `member!=""` $ours .expr) }}
{{- $_ := set .annotations "runbook_url" (replace "docs/runbooks.md" $runbooks .annotations.runbook_url) }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "fedkg.monitoringMetadata" (list $ "alerts" .labels) | nindent 2 }}
spec:
  groups: {{- toYaml $groups | nindent 4 }}
{{- end }}
{{- end }}

{{- with .Values.monitoring.dashboard }}
{{- if .enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "fedkg.monitoringMetadata" (list $ "dashboard" .labels) | nindent 2 }}
data:
  {{- /* Grafana's sidecar puts all files in one folder, and Grafana wants each uid and title once. */}}
  {{- $release := printf "%s.%s" $.Release.Namespace $.Release.Name }}
  {{- $own := dict "uid" (printf "fedkg-%s" (sha256sum $release | trunc 12)) "title" (printf "fedkg: %s" $release) }}
  fedkg.{{ $release }}.json: {{ mergeOverwrite ($.Files.Get "files/dashboard.json" | fromJson) $own | toJson | quote }}
{{- end }}
{{- end }}

{{/* Takes the root context, a component's name, and the labels by which Prometheus or Grafana finds it. */}}
{{- define "fedkg.monitoringMetadata" -}}
{{- $metadata := include "fedkg.metadata" (initial .) | fromYaml -}}
{{- range $label, $value := last . }}
{{- $_ := set $metadata.labels $label (toString $value) }}
{{- end -}}
{{ toYaml $metadata }}
{{- end }}
