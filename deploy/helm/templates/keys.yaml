{{- if not .Values.keysSecret }}
{{- $name := include "nythronix.keysSecret" . }}
{{- $stored := dig "data" dict (lookup "v1" "Secret" .Release.Namespace $name) }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels: {{- include "nythronix.labels" . | nindent 4 }}
  annotations:
    # The database is of no use without it.
    helm.sh/resource-policy: keep
data:
  mesh-secret: {{ get $stored "mesh-secret" | default (randAlphaNum 64 | b64enc) }}
  supervisor-token: {{ get $stored "supervisor-token" | default (printf "nyxsup_%s" (randBytes 32 | sha256sum) | b64enc) }}
{{- end }}
