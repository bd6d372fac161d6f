{{- if .Values.networkPolicy.enabled }}
{{- $servers := include "fedkg.servers" . | fromYaml }}
{{- range concat (list "operator" "worker" "chaincode" "results") (keys $servers | sortAlpha) }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "fedkg.metadata" (list $ .) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "fedkg.selector" (list $ .) | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- if eq . "chaincode" }}
  ingress:
    - ports: [{port: chaincode}]
      {{- with $.Values.networkPolicy.chaincodeFrom }}
      from: {{ toJson . }}
      {{- end }}
  {{- else if hasKey $servers . }}
  ingress:
    - ports: [{port: {{ . }}}]
  {{- if ne . "store" }}
  egress: {{ toJson $.Values.networkPolicy.egress }}
  {{- end }}
  {{- else if ne . "results" }}
  {{- with $.Values.networkPolicy.metricsFrom }}
  ingress:
    - ports: [{port: metrics}]
      from: {{ toJson . }}
  {{- end }}
  egress: {{ toJson $.Values.networkPolicy.egress }}
  {{- end }}
{{- end }}
{{- end }}
