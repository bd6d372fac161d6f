{{- $volumes := list . "config" "tmp" "ballot" "identity" "stores" "shared" -}}
apiVersion: v1
kind: Pod
metadata:
  {{- include "fedkg.metadata" (list . "test") | nindent 2 }}
  annotations:
    helm.sh/hook: test
spec:
  {{- include "fedkg.pod" (list . (include "fedkg.beside" (list .Values.sharedClaim .Values.operator) | fromJson)) | nindent 2 }}
  # The Jobs' own, which may carry their right to a store.
  serviceAccountName: {{ .Release.Name }}-worker
  automountServiceAccountToken: false
  restartPolicy: Never
  containers:
    - name: connections
      image: {{ include "fedkg.image" (list . "operator") }}
      command: [python, -m, fedkg.kube.connections]
      {{- include "fedkg.container" . | nindent 6 }}
      env:
        - {name: AWS_SHARED_CREDENTIALS_FILE, value: /credentials/stores/credentials}
        - {name: AWS_EC2_METADATA_DISABLED, value: "true"}
      resources: {{ toJson .Values.operator.resources }}
      volumeMounts: {{- include "fedkg.mounts" $volumes | indent 8 }}
  volumes: {{- include "fedkg.volumes" $volumes | indent 4 }}
