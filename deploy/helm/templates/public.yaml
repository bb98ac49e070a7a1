{{- $name := include "nythronix.name" . }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-http
  labels: {{- include "nythronix.labels" . | nindent 4 }}
spec:
  selector:
    {{- include "nythronix.selector" . | nindent 4 }}
    app.kubernetes.io/component: gateway
  ports:
    - { name: http, port: 8080, targetPort: http }
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-grpc
  labels: {{- include "nythronix.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.grpc.annotations }}
spec:
  type: {{ .Values.grpc.serviceType }}
  selector:
    {{- include "nythronix.selector" . | nindent 4 }}
    app.kubernetes.io/component: gateway
  ports:
    - { name: grpc, port: {{ .Values.grpc.port }}, targetPort: grpc }
{{- if .Values.ingress.enabled }}
{{- if not .Values.trustedProxies }}
{{- fail "Set trustedProxies to the subnet of your ingress controller's pods, such as [10.244.0.0/16]. Without it all visitors share one address, and one person's wrong passwords lock everyone out." }}
{{- end }}
{{- $host := (urlParse (include "nythronix.publicUrl" .)).hostname | lower }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ $name }}
  labels: {{- include "nythronix.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.ingress.annotations }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls:
    - { hosts: [{{ quote $host }}], secretName: {{ quote . }} }
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: {{ $name }}-http, port: { name: http } }
{{- end }}
