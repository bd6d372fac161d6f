{{/* The same file that `fedkg member run` reads. */}}
{{- define "fedkg.memberConfig" -}}
apiVersion: fedkg.io/v1alpha1
kind: MemberConfig
member: {{ quote .Values.member }}
ledger:
  kind: {{ .Values.ledger.kind }}
  {{- if eq .Values.ledger.kind "fabric" }}
  profile: /credentials/fabric/profile.yaml
  msp: /credentials/fabric/msp
  channel: {{ quote .Values.ledger.channel }}
  chaincode: {{ quote .Values.ledger.chaincode }}
  {{- else }}
  path: /shared/ledger.sqlite
  {{- end }}
stores: {{ toJson .Values.stores }}
secret: /credentials/ballot/key
graph: {{ printf "/graph/%s" .Values.graph.path | quote }}
read: {{ toJson .Values.graph.read }}
{{- with .Values.graph.decisions }}
decisions: {{ printf "/graph/%s" . | quote }}
{{- end }}
{{- with .Values.privacy }}
privacy: {{ toJson . }}
{{- end }}
private: /data/private
output: /data/output
{{- end }}

{{/* What the operator builds its Jobs and its results pod from. */}}
{{- define "fedkg.releaseConfig" -}}
name: {{ quote .Release.Name }}
namespace: {{ quote .Release.Namespace }}
roundHistoryLimit: {{ int .Values.operator.roundHistoryLimit }}
jobDeadlineSeconds: {{ int .Values.jobs.activeDeadlineSeconds }}
jobBackoffLimit: {{ int (dig "backoffLimit" 3 .Values.jobs) }}
jobPods:
  {{- range list "trainer" "committee" "complete" }}
  {{ . }}: {{- include "fedkg.jobPod" (list $ .) | nindent 4 }}
  {{- end }}
resultsPod: {{- include "fedkg.resultsPod" . | nindent 2 }}
{{- if not .Values.data.existingClaim }}
dataClaim: {{- include "fedkg.newClaim" . | nindent 2 }}
{{- end }}
{{- end }}

{{/*
The operator creates the claim with the first Job. So it outlives the release, and `helm install --wait` does not
hang on a storage class that binds on first use.
*/}}
{{- define "fedkg.newClaim" -}}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "fedkg.dataClaim" . }}
  labels: {{- include "fedkg.selector" (list . "data") | nindent 4 }}
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.data.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ quote .Values.data.size }}}
{{- end }}

{{/* Takes the root context and a role, whose values replace those of all Jobs. The completion trains too. */}}
{{- define "fedkg.jobPod" -}}
{{- $role := last . -}}
{{- $values := deepCopy (first .).Values.jobs -}}
{{- range $field, $value := get $values (eq $role "committee" | ternary "committee" "trainer") | default dict }}
{{- $_ := set $values $field $value }}
{{- end }}
{{- with first . }}
{{- $volumes := list . "config" "tmp" "data" "graph" "ballot" "identity" "stores" "shared" -}}
{{- $claim := .Values.sharedClaim | default (include "fedkg.dataClaim" .) -}}
metadata:
  labels:
    {{- include "fedkg.selector" (list . "worker") | nindent 4 }}
    {{- include "fedkg.claimLabel" $claim | nindent 4 }}
  annotations:
    checksum/member: {{ include "fedkg.memberConfig" . | sha256sum | quote }}
    {{- include "fedkg.podAnnotations" $values | indent 4 }}
spec:
  {{- include "fedkg.pod" (list . (include "fedkg.beside" (list $claim $values) | fromJson)) | nindent 2 }}
  serviceAccountName: {{ .Release.Name }}-worker
  automountServiceAccountToken: false
  restartPolicy: Never
  containers:
    - name: {{ $role }}
      image: {{ $values.image | default (include "fedkg.image" (list . "worker")) | quote }}
      {{- include "fedkg.container" . | nindent 6 }}
      env:
        - {name: AWS_SHARED_CREDENTIALS_FILE, value: /credentials/stores/credentials}
        - {name: AWS_EC2_METADATA_DISABLED, value: "true"}
        - {name: NUMBA_CACHE_DIR, value: /data/cache}
        - {name: FEDKG_CACHE, value: /data/text}
        {{- if regexMatch `"(nvidia|amd)[.]com/(gpu|mig-)[^"]*":"?[1-9]` (toJson $values.resources) }}
        - {name: FEDKG_DEVICE, value: cuda}
        {{- end }}
      ports:
        - {name: metrics, containerPort: 9090}
      # The port opens once the graph has been read and the store has taken a write.
      readinessProbe: {tcpSocket: {port: metrics}, periodSeconds: 3, timeoutSeconds: 5}
      resources: {{ toJson $values.resources }}
      volumeMounts: {{- include "fedkg.mounts" $volumes | indent 8 }}
  volumes: {{- include "fedkg.volumes" $volumes | indent 4 }}
{{- end }}
{{- end }}

{{/*
It needs nothing but the volume, so it still serves the results after an uninstall. Of the Jobs' placement it has
only the tolerations, because the volume may be bound to the node on which they ran.
*/}}
{{- define "fedkg.resultsPod" -}}
{{- $values := deepCopy (.Values.results | default dict) -}}
{{- $tolerations := list -}}
{{- range list $values .Values.jobs .Values.jobs.trainer .Values.jobs.committee }}
{{- $tolerations = concat $tolerations (dig "tolerations" list (. | default dict)) }}
{{- end }}
{{- $_ := set $values "tolerations" (uniq $tolerations) -}}
metadata:
  labels: {{- include "fedkg.selector" (list . "results") | nindent 4 }}
spec:
  {{- include "fedkg.pod" (list . $values) | nindent 2 }}
  automountServiceAccountToken: false
  terminationGracePeriodSeconds: 1
  containers:
    - name: results
      image: {{ include "fedkg.image" (list . "operator") }}
      command: [sleep, infinity]
      {{- include "fedkg.container" . | nindent 6 }}
      resources:
        requests: {cpu: 1m, memory: 8Mi}
        limits: {memory: 64Mi}
      volumeMounts:
        - {name: data, mountPath: /output, subPath: output, readOnly: true}
  volumes: {{- include "fedkg.volumes" (list . "data") | indent 4 }}
{{- end }}
