{{- if gt (len .Release.Name) 40 }}
{{- fail "the release is named after its Federation, so its name may have at most 40 characters" }}
{{- end }}
{{- if not (hasKey .Values.stores .Values.member) }}
{{- fail (printf "stores has no entry for %q itself; add the store that it writes to" .Values.member) }}
{{- end }}
{{- if eq (empty .Values.graph.configMap) (empty .Values.graph.claim) }}
{{- fail "set either graph.configMap or graph.claim" }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "fedkg.metadata" (list . "config") | nindent 2 }}
data:
  member.yaml: | {{- include "fedkg.memberConfig" . | nindent 4 }}
  release.yaml: | {{- include "fedkg.releaseConfig" . | nindent 4 }}
