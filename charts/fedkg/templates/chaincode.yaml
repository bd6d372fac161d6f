{{- if include "fedkg.servesChaincode" . }}
{{- if not .Values.chaincode.servers }}
{{- fail "set chaincode.servers, or chaincode.enabled=false" }}
{{- end }}
{{- range .Values.chaincode.servers }}
{{- $name := printf "chaincode-%d" (int .sequence) }}
{{- $metadata := include "fedkg.metadata" (list $ "chaincode") | fromYaml | merge (dict "name" (printf "%s-%s" $.Release.Name $name)) }}
{{- $selector := printf "%s\nfedkg.io/server: %s" (include "fedkg.selector" (list $ "chaincode")) $name }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{ toJson $metadata }}
spec:
  replicas: 1
  selector:
    matchLabels: {{- $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- $selector | nindent 8 }}
      annotations: {{ toJson $.Values.chaincode.podAnnotations }}
    spec:
      {{- include "fedkg.pod" (list $ $.Values.chaincode) | nindent 6 }}
      automountServiceAccountToken: false
      containers:
        - name: chaincode
          image: {{ $.Values.image.registry }}/chaincode:{{ .tag | default $.Values.image.tag | default $.Chart.AppVersion }}
          {{- include "fedkg.container" $ | nindent 10 }}
          env:
            - {name: CHAINCODE_ID, value: {{ quote .packageId }}}
            - {name: CHAINCODE_SERVER_ADDRESS, value: "0.0.0.0:9999"}
            - {name: CHAINCODE_TLS_KEY, value: /credentials/tls/tls.key}
            - {name: CHAINCODE_TLS_CERT, value: /credentials/tls/tls.crt}
            - {name: CHAINCODE_CLIENT_CA_CERT, value: /credentials/tls/ca.crt}
          ports:
            - {name: chaincode, containerPort: 9999}
          startupProbe: {tcpSocket: {port: chaincode}, periodSeconds: 1, timeoutSeconds: 5, failureThreshold: 300}
          resources: {{ toJson $.Values.chaincode.resources }}
          volumeMounts:
            - {name: tls, mountPath: /credentials/tls}
      volumes:
        - name: tls
          secret:
            secretName: {{ required "set chaincode.tlsSecret" $.Values.chaincode.tlsSecret | quote }}
            defaultMode: 0440
---
apiVersion: v1
kind: Service
metadata: {{ toJson $metadata }}
spec:
  type: {{ $.Values.chaincode.service.type }}
  selector: {{- $selector | nindent 4 }}
  ports:
    - name: chaincode
      port: {{ $.Values.chaincode.service.port }}
      targetPort: chaincode
      {{- with .nodePort }}
      nodePort: {{ . }}
      {{- end }}
{{- end }}
{{- end }}
