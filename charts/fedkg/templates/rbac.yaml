# The Jobs' account has no Role: they follow the ledger, and never call Kubernetes.
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "fedkg.metadata" (list . "worker") | nindent 2 }}
  annotations: {{ .Values.jobs.serviceAccountAnnotations | default dict | toJson }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "fedkg.metadata" (list . "operator") | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "fedkg.metadata" (list . "operator") | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ .Release.Name }}-operator}
subjects:
  - {kind: ServiceAccount, name: {{ .Release.Name }}-operator, namespace: {{ quote .Release.Namespace }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "fedkg.metadata" (list . "operator") | nindent 2 }}
rules:
  - {apiGroups: [fedkg.io], resources: [federations], verbs: [list, watch]}
  - {apiGroups: [fedkg.io], resources: [federations/status], resourceNames: [{{ quote .Release.Name }}], verbs: [update]}
  - {apiGroups: [fedkg.io], resources: [federationrounds], verbs: [list, watch, create, patch, delete]}
  - {apiGroups: [fedkg.io], resources: [federationrounds/status], verbs: [update]}
  - {apiGroups: [batch], resources: [jobs], verbs: [list, watch, create, patch, delete]}
  - {apiGroups: [apps], resources: [deployments], verbs: [list, watch, create, patch, delete]}
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
  - {apiGroups: [""], resources: [events], verbs: [list, create]}
  {{- if not .Values.data.existingClaim }}
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    resourceNames: [{{ include "fedkg.dataClaim" . | quote }}]
    verbs: [list, create, patch]
  {{- end }}
