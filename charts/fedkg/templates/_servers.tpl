{{/* The institution's own servers that are switched on, each with its port in the pod. */}}
{{- define "fedkg.servers" -}}
{{- range $index, $name := list "orderer" "peer" "store" }}
{{- if (get $.Values $name).enabled }}
{{ $name }}: {{ add 7050 $index }}
{{- end }}
{{- end }}
{{- end }}

{{/* What is particular to each server's container. */}}
{{- define "fedkg.orderer" -}}
command: [orderer]
env:
  - {name: FABRIC_CFG_PATH, value: /credentials}
  - {name: FABRIC_LOGGING_SPEC, value: "warning:grpc=error"}
  - {name: ORDERER_GENERAL_LOCALMSPID, value: {{ quote .Values.member }}}
{{- end }}

{{- define "fedkg.peer" -}}
{{- $host := required "set public.host, the name by which other members reach this one" .Values.public.host -}}
command: [peer, node, start]
env:
  - {name: FABRIC_CFG_PATH, value: /credentials}
  # Gossip would warn of a removed member several times a second.
  - {name: FABRIC_LOGGING_SPEC, value: "warning:grpc,gossip,peer.gossip=error"}
  {{- range list "ID" "LOCALMSPID" }}
  - {name: CORE_PEER_{{ . }}, value: {{ quote $.Values.member }}}
  {{- end }}
  {{- range list "ADDRESS" "GOSSIP_EXTERNALENDPOINT" }}
  - {name: CORE_PEER_{{ . }}, value: "{{ $host }}:{{ add1 $.Values.public.port }}"}
  {{- end }}
  {{- with .Values.public.internalHost }}
  {{- $port := int $.Values.public.port }}
  - name: CORE_PEER_DELIVERYCLIENT_ADDRESSOVERRIDES
    value: '[{from: "{{ $host }}:{{ $port }}", to: "{{ . }}:{{ $port }}", caCertsFile: /credentials/ca.crt}]'
  {{- end }}
{{- end }}

{{/* Only the S3 gateway listens beyond the pod, and it asks every client for a certificate. */}}
{{- define "fedkg.store" -}}
command: [weed, -logtostderr, server]
args:
  - -dir=/data
  - -ip=127.0.0.1
  - -master.telemetry=false
  - -master.peers=none
  # Left out, 4.18 redirects its own parts as they start, and may then spin for ever.
  - -master.port.grpc=19333
  - -master.electionTimeout=500ms
  - -master.volumeSizeLimitMB=1024
  - -volume.max=1000
  - -volume.minFreeSpace=100MiB
  - -volume.preStopSeconds=0
  - -s3
  - -s3.ip.bind=0.0.0.0
  - -s3.port=7052
  - -s3.port.iceberg=0
  - -s3.iam=false
  - -s3.config=/credentials/s3.json
  - -s3.cert.file=/credentials/tls.crt
  - -s3.key.file=/credentials/tls.key
  - -s3.cacert.file=/credentials/readers.crt
  - -s3.tlsVerifyClientCert
env:
  - {name: WEED_MASTER_VOLUME_GROWTH_COPY_1, value: "1"}
  # The gateway's gRPC port would otherwise let anyone in the cluster add an account.
  - {name: WEED_GRPC_CA, value: /credentials/ca.crt}
  - {name: WEED_GRPC_S3_CERT, value: /credentials/tls.crt}
  - {name: WEED_GRPC_S3_KEY, value: /credentials/tls.key}
{{- end }}

{{/* Takes the root context and a server's name. */}}
{{- define "fedkg.serverFiles" -}}
{{- $ := first . }}
{{- $name := last . }}
- secret:
    name: {{ required (printf "set %s.secret" $name) (get $.Values $name).secret | quote }}
    {{- if ne $name "store" }}
    items:
      {{- range list "tls.crt" "tls.key" "ca.crt" }}
      - {key: {{ . }}, path: {{ . }}}
      {{- end }}
      - {key: cert.pem, path: msp/signcerts/cert.pem}
      - {key: key.pem, path: msp/keystore/key.pem}
      - {key: ca.pem, path: msp/cacerts/ca.pem}
      - {key: ca.crt, path: msp/tlscacerts/ca.pem}
- configMap:
    name: {{ $.Release.Name }}-fabric
    items:
      - {key: core.yaml, path: core.yaml}
      - {key: orderer.yaml, path: orderer.yaml}
      - {key: msp.yaml, path: msp/config.yaml}
    {{- end }}
{{- end }}
