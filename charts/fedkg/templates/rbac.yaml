{{- range list "operator" "worker" }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "fedkg.metadata" (list $ .) | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "fedkg.metadata" (list $ .) | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $.Release.Name }}-{{ . }}}
subjects:
  - {kind: ServiceAccount, name: {{ $.Release.Name }}-{{ . }}, namespace: {{ quote $.Release.Namespace }}}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "fedkg.metadata" (list . "operator") | nindent 2 }}
rules:
  - {apiGroups: [fedkg.io], resources: [federations], verbs: [list, watch]}
  - {apiGroups: [fedkg.io], resources: [federations/status], resourceNames: [{{ quote .Release.Name }}], verbs: [update]}
  - {apiGroups: [fedkg.io], resources: [federationrounds], verbs: [list, watch, create, delete]}
  - {apiGroups: [fedkg.io], resources: [federationrounds/status], verbs: [update]}
  - {apiGroups: [batch], resources: [jobs], verbs: [list, watch, create, delete]}
  - {apiGroups: [apps], resources: [deployments], verbs: [list, watch, create, delete]}
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
  - {apiGroups: [""], resources: [events], verbs: [list, create]}
  {{- if not .Values.data.existingClaim }}
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [create]}
  {{- end }}
---
# A Job reads its task from the Federation's status, and nothing else.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "fedkg.metadata" (list . "worker") | nindent 2 }}
rules:
  - {apiGroups: [fedkg.io], resources: [federations], resourceNames: [{{ quote .Release.Name }}], verbs: [list, watch]}
