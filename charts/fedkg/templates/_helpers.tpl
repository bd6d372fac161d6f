{{/* Helpers that take a list take the root context and a component's name. */}}

{{- define "fedkg.selector" -}}
app.kubernetes.io/name: fedkg
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "fedkg.metadata" -}}
{{- $ := first . -}}
name: {{ $.Release.Name }}-{{ last . }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "fedkg.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $.Release.Service }}
{{- end }}

{{- define "fedkg.image" -}}
{{- $ := first . -}}
{{ $.Values.image.registry }}/{{ last . }}:{{ $.Values.image.tag | default $.Chart.AppVersion }}
{{- end }}

{{- define "fedkg.dataClaim" -}}
{{ .Values.data.existingClaim | default (printf "%s-data" .Release.Name) }}
{{- end }}

{{- define "fedkg.servesChaincode" -}}
{{ if and (eq .Values.ledger.kind "fabric") .Values.chaincode.enabled }}true{{ end }}
{{- end }}

{{/* What every pod has. The second item is the component's section of the values. */}}
{{- define "fedkg.pod" -}}
{{- $ := first . -}}
enableServiceLinks: false
securityContext: {{- toYaml $.Values.podSecurityContext | nindent 2 }}
{{- with $.Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range $field, $value := pick (last .) "nodeSelector" "tolerations" "affinity" "runtimeClassName" }}
{{- if $value }}
{{ $field }}: {{ toJson $value }}
{{- end }}
{{- end }}
{{- end }}

{{/* Takes the name of a claim. */}}
{{- define "fedkg.claimLabel" -}}
fedkg.io/claim: {{ trunc 63 . | trimAll "-." | quote }}
{{- end }}

{{/*
Takes a claim's name and a component's values. Gives those values, as JSON, with an affinity for the other pods of
that claim, because a ReadWriteOnce volume attaches to one node. The first such pod may go anywhere.
*/}}
{{- define "fedkg.beside" -}}
{{- $values := deepCopy (last .) -}}
{{- with first . }}
{{- $required := "requiredDuringSchedulingIgnoredDuringExecution" }}
{{- $labels := include "fedkg.claimLabel" . | fromYaml }}
{{- $term := dict "topologyKey" "kubernetes.io/hostname" "labelSelector" (dict "matchLabels" $labels) }}
{{- $terms := append (dig "affinity" "podAffinity" $required list $values) $term }}
{{- $values = mergeOverwrite $values (dict "affinity" (dict "podAffinity" (dict $required $terms))) }}
{{- end -}}
{{ toJson $values }}
{{- end }}

{{/* Takes a component's section of the values. */}}
{{- define "fedkg.podAnnotations" -}}
{{- range $name, $value := .podAnnotations }}
{{ quote $name }}: {{ quote $value }}
{{- end }}
{{- end }}

{{- define "fedkg.container" -}}
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/*
Every volume, with the folder that it is mounted at. The operator's Secrets are optional, so that it starts
and can name what is missing.
*/}}
{{- define "fedkg.mountable" -}}
config: {mountPath: /etc/fedkg, configMap: {name: {{ .Release.Name }}-config}}
tmp: {mountPath: /tmp, emptyDir: {}}
data: {mountPath: /data, persistentVolumeClaim: {claimName: {{ include "fedkg.dataClaim" . | quote }}}}
ballot:
  mountPath: /credentials/ballot
  secret: {secretName: {{ quote .Values.ballotSecret }}, defaultMode: 0440, optional: true}
graph:
  mountPath: /graph
  {{- if .Values.graph.claim }}
  persistentVolumeClaim: {claimName: {{ quote .Values.graph.claim }}, readOnly: true}
  {{- else if .Values.graph.secret }}
  secret: {secretName: {{ quote .Values.graph.secret }}, defaultMode: 0440}
  {{- else }}
  configMap: {name: {{ quote .Values.graph.configMap }}}
  {{- end }}
{{- if eq .Values.ledger.kind "fabric" }}
identity:
  mountPath: /credentials/fabric
  secret:
    secretName: {{ quote .Values.ledger.identitySecret }}
    defaultMode: 0440
    optional: true
    items:
      - {key: profile.yaml, path: profile.yaml}
      - {key: cert.pem, path: msp/signcerts/cert.pem}
      - {key: key.pem, path: msp/keystore/key.pem}
{{- end }}
{{- if include "fedkg.servesChaincode" . }}
chaincode-certificate:
  mountPath: /credentials/chaincode
  secret:
    secretName: {{ quote .Values.chaincode.tlsSecret }}
    optional: true
    items: [{key: tls.crt, path: tls.crt}]
{{- end }}
{{- with .Values.storeSecret }}
stores: {mountPath: /credentials/stores, secret: {secretName: {{ quote . }}, defaultMode: 0440}}
{{- end }}
{{- with .Values.sharedClaim }}
shared: {mountPath: /shared, persistentVolumeClaim: {claimName: {{ quote . }}}}
{{- end }}
{{- end }}

{{/* These two take the root context and the names of the volumes that a pod needs. */}}
{{- define "fedkg.volumes" -}}
{{- range $name, $volume := include "fedkg.mountable" (first .) | fromYaml }}
{{- if has $name (rest $) }}
- {{ omit $volume "mountPath" | merge (dict "name" $name) | toJson }}
{{- end }}
{{- end }}
{{- end }}

{{- define "fedkg.mounts" -}}
{{- range $name, $volume := include "fedkg.mountable" (first .) | fromYaml }}
{{- if has $name (rest $) }}
- {name: {{ $name }}, mountPath: {{ $volume.mountPath }}}
{{- end }}
{{- end }}
{{- end }}
