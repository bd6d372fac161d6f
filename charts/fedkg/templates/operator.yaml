{{- $volumes := list . "config" "tmp" "ballot" "identity" "chaincode-certificate" "shared" -}}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "fedkg.metadata" (list . "operator") | nindent 2 }}
spec:
  # There is no leader election, so two must never run at once.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "fedkg.selector" (list . "operator") | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "fedkg.selector" (list . "operator") | nindent 8 }}
        {{- with .Values.sharedClaim }}
        {{- include "fedkg.claimLabel" . | nindent 8 }}
        {{- end }}
      annotations:
        checksum/config: {{ include "fedkg.releaseConfig" . | sha256sum | quote }}
        {{- include "fedkg.podAnnotations" .Values.operator | indent 8 }}
    spec:
      {{- include "fedkg.pod" (list . (include "fedkg.beside" (list .Values.sharedClaim .Values.operator) | fromJson)) | nindent 6 }}
      serviceAccountName: {{ .Release.Name }}-operator
      containers:
        - name: operator
          image: {{ include "fedkg.image" (list . "operator") }}
          {{- include "fedkg.container" . | nindent 10 }}
          ports:
            - {name: health, containerPort: 8080}
            - {name: metrics, containerPort: 9090}
          startupProbe: {httpGet: {path: /healthz, port: health}, periodSeconds: 2, timeoutSeconds: 10, failureThreshold: 150}
          livenessProbe: {httpGet: {path: /healthz, port: health}, periodSeconds: 20, timeoutSeconds: 10}
          resources: {{ toJson .Values.operator.resources }}
          volumeMounts: {{- include "fedkg.mounts" $volumes | indent 12 }}
      volumes: {{- include "fedkg.volumes" $volumes | indent 8 }}
