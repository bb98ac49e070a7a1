{{- $name := printf "%s-supervisor" (include "nythronix.name" .) }}
{{- $namespace := include "nythronix.workerNamespace" . }}
{{- if .Values.workers.createNamespace }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ $namespace }}
  labels:
    {{- include "nythronix.labels" . | nindent 4 }}
    # The right to create pods here is then no right to a node.
    pod-security.kubernetes.io/enforce: restricted
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: {{ $namespace }}
  labels: {{- include "nythronix.labels" . | nindent 4 }}
rules:
  - { apiGroups: [''], resources: [pods], verbs: [create, list, delete] }
  - { apiGroups: [''], resources: [secrets], verbs: [create, delete] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}
  namespace: {{ $namespace }}
  labels: {{- include "nythronix.labels" . | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }} }
subjects:
  - { kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace }} }
