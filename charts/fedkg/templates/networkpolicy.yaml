{{- if .Values.networkPolicy.enabled }}
{{- range list "operator" "worker" "chaincode" "results" }}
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
