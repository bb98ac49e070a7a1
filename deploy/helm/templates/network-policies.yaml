{{- if .Values.networkPolicy.enabled }}
{{- $name := include "nythronix.name" . }}
{{- $services := without (keys .Values.controlPlane) "gateway" | sortAlpha }}
# Closes every pod of the release, but for metrics. The next two open what is needed.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}-metrics
  labels: {{- include "nythronix.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "nythronix.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  {{- with .Values.networkPolicy.metricsFrom }}
  ingress:
    - from: {{ toJson . }}
      ports: [{ port: 9464 }]
  {{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}-gateway
  labels: {{- include "nythronix.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "nythronix.selector" . | nindent 6 }}
      app.kubernetes.io/component: gateway
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 8080 }, { port: {{ .Values.grpc.port }} }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}-services
  labels: {{- include "nythronix.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "nythronix.selector" . | nindent 6 }}
    matchExpressions:
      - { key: app.kubernetes.io/component, operator: In, values: {{ toJson $services }} }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {{- include "nythronix.selector" . | nindent 14 }}
            matchExpressions:
              - { key: app.kubernetes.io/component, operator: In, values: {{ append $services "gateway" | toJson }} }
      ports: [{ port: 7000 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}-workers
  namespace: {{ include "nythronix.workerNamespace" . }}
  labels: {{- include "nythronix.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/component: worker }
  policyTypes: [Ingress, Egress]
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    - to:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: {{ quote .Release.Namespace }} }
          podSelector:
            matchLabels:
              {{- include "nythronix.selector" . | nindent 14 }}
              app.kubernetes.io/component: gateway
      ports: [{ port: {{ .Values.grpc.port }} }]
    {{- with .Values.networkPolicy.workerPublicPorts }}
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
      ports:
        {{- range . }}
        - { port: {{ . }} }
        {{- end }}
    {{- end }}
    {{- range .Values.networkPolicy.workerEgress }}
    - {{ toJson . }}
    {{- end }}
{{- end }}
