{{- if include "fedkg.servesChaincode" . }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "fedkg.metadata" (list . "chaincode") | nindent 2 }}
spec:
  replicas: 1
  selector:
    matchLabels: {{- include "fedkg.selector" (list . "chaincode") | nindent 6 }}
  template:
    metadata:
      labels: {{- include "fedkg.selector" (list . "chaincode") | nindent 8 }}
    spec:
      {{- include "fedkg.pod" (list . .Values.chaincode) | nindent 6 }}
      automountServiceAccountToken: false
      containers:
        - name: chaincode
          image: {{ include "fedkg.image" (list . "chaincode") }}
          {{- include "fedkg.container" . | nindent 10 }}
          env:
            - name: CHAINCODE_ID
              value: {{ required "set chaincode.packageId, or chaincode.enabled=false" .Values.chaincode.packageId | quote }}
            - {name: CHAINCODE_SERVER_ADDRESS, value: "0.0.0.0:9999"}
            - {name: CHAINCODE_TLS_KEY, value: /credentials/tls/tls.key}
            - {name: CHAINCODE_TLS_CERT, value: /credentials/tls/tls.crt}
            - {name: CHAINCODE_CLIENT_CA_CERT, value: /credentials/tls/ca.crt}
          ports:
            - {name: chaincode, containerPort: 9999}
          readinessProbe: {tcpSocket: {port: chaincode}, periodSeconds: 5, timeoutSeconds: 5}
          resources: {{ toJson .Values.chaincode.resources }}
          volumeMounts:
            - {name: tls, mountPath: /credentials/tls}
      volumes:
        - name: tls
          secret:
            secretName: {{ required "set chaincode.tlsSecret" .Values.chaincode.tlsSecret | quote }}
            defaultMode: 0440
---
apiVersion: v1
kind: Service
metadata: {{- include "fedkg.metadata" (list . "chaincode") | nindent 2 }}
spec:
  type: {{ .Values.chaincode.service.type }}
  selector: {{- include "fedkg.selector" (list . "chaincode") | nindent 4 }}
  ports:
    - name: chaincode
      port: {{ .Values.chaincode.service.port }}
      targetPort: chaincode
      {{- with .Values.chaincode.service.nodePort }}
      nodePort: {{ . }}
      {{- end }}
{{- end }}
