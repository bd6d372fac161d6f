{{- if gt (len .Release.Name) 40 }}
{{- fail "the release is named after its Federation, so its name may have at most 40 characters" }}
{{- end }}
{{- if not (hasKey .Values.stores .Values.member) }}
{{- fail (printf "stores has no entry for %q itself; add the store that it writes to" .Values.member) }}
{{- end }}
{{- if ne 1 (list .Values.graph.secret .Values.graph.claim .Values.graph.configMap | compact | len) }}
{{- fail "set one of graph.secret, graph.claim and graph.configMap, and leave the others empty" }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "fedkg.metadata" (list . "config") | nindent 2 }}
data:
  member.yaml: | {{- include "fedkg.memberConfig" . | nindent 4 }}
  release.yaml: | {{- include "fedkg.releaseConfig" . | nindent 4 }}
