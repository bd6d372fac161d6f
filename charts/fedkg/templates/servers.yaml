{{- $servers := include "fedkg.servers" . | fromYaml }}
{{- range $name, $port := $servers }}
{{- $values := get $.Values $name }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "fedkg.metadata" (list $ $name) | nindent 2 }}
spec:
  replicas: 1
  serviceName: {{ $.Release.Name }}-public
  # An upgrade then also replaces a pod that never became ready.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "fedkg.selector" (list $ $name) | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "fedkg.selector" (list $ $name) | nindent 8 }}
        fedkg.io/public: "true"
      annotations:
        checksum/config: {{ $.Files.Get (eq $name "peer" | ternary "files/core.yaml" (printf "files/%s.yaml" $name)) | sha256sum | quote }}
        {{- include "fedkg.podAnnotations" $values | indent 8 }}
    spec:
      {{- include "fedkg.pod" (list $ $values) | nindent 6 }}
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 10
      containers:
        - name: {{ $name }}
          image: {{ quote $values.image }}
          {{- include "fedkg.container" $ | nindent 10 }}
          {{- include (printf "fedkg.%s" $name) $ | nindent 10 }}
          ports:
            - {name: {{ $name }}, containerPort: {{ $port }}}
          # No probe follows this one, because each is logged as a failed TLS handshake.
          startupProbe: {tcpSocket: {port: {{ $name }}}, periodSeconds: 1, timeoutSeconds: 5, failureThreshold: 900}
          resources: {{ toJson $values.resources }}
          volumeMounts:
            - {name: credentials, mountPath: /credentials}
            - {name: data, mountPath: {{ eq $name "store" | ternary "/data" "/var/hyperledger" }}}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
        - name: credentials
          projected:
            defaultMode: 0440
            sources: {{- include "fedkg.serverFiles" (list $ $name) | indent 14 }}
  # Uninstalling keeps the claim, and the next install takes it up again.
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $values.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ quote $values.size }}}
{{- end }}

{{- if or $servers.peer $servers.orderer }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "fedkg.metadata" (list . "fabric") | nindent 2 }}
data: {{- (.Files.Glob "files/{core,orderer,msp}.yaml").AsConfig | nindent 2 }}
{{- end }}

{{- if $servers }}
---
# One address for all three: each port leads to the pod that has a port of that name.
apiVersion: v1
kind: Service
metadata:
  {{- include "fedkg.metadata" (list . "public") | nindent 2 }}
  annotations: {{ toJson .Values.public.annotations }}
spec:
  type: {{ .Values.public.type }}
  selector:
    app.kubernetes.io/instance: {{ quote .Release.Name }}
    fedkg.io/public: "true"
  ports:
    {{- range $name, $port := $servers }}
    {{- $public := add $.Values.public.port (sub $port 7050) }}
    - name: {{ $name }}
      port: {{ $public }}
      targetPort: {{ $name }}
      {{- if eq $.Values.public.type "NodePort" }}
      nodePort: {{ $public }}
      {{- end }}
    {{- end }}
{{- end }}
