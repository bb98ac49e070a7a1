{{/* Short enough for a DNS label with any component's name after it. */}}
{{- define "nythronix.name" -}}
{{- ternary .Release.Name (printf "%s-nythronix" .Release.Name) (contains "nythronix" .Release.Name) | trunc 48 | trimSuffix "-" -}}
{{- end }}

{{- define "nythronix.image" -}}
{{- required "Set image.repository to where you pushed the image." .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion -}}
{{- end }}

{{- define "nythronix.keysSecret" -}}
{{- .Values.keysSecret | default (printf "%s-keys" (include "nythronix.name" .)) -}}
{{- end }}

{{- define "nythronix.grpcHost" -}}
{{- include "nythronix.name" . }}-grpc.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "nythronix.workerNamespace" -}}
{{- if eq .Values.workers.namespace .Release.Namespace }}
{{- fail "workers.namespace must differ from the release's, or the supervisor could read the control plane's keys." }}
{{- end }}
{{- .Values.workers.namespace | default (printf "%s-workers" .Release.Namespace) -}}
{{- end }}

{{- define "nythronix.publicUrl" -}}
{{- $url := required "Set publicUrl to where people will open the cabinet." .Values.publicUrl }}
{{- if not (regexMatch "^https?://[^/]+/?$" $url) }}
{{- fail "publicUrl must look like https://nythronix.example.com." }}
{{- end }}
{{- if and (hasPrefix "http:" $url) (not .Values.allowHttp) (not (regexMatch "^http://(localhost|127[.0-9]+)(:[0-9]+)?/?$" $url)) }}
{{- fail "At an http:// publicUrl passwords cross the network in clear. Make it https://, or set allowHttp." }}
{{- end }}
{{- trimSuffix "/" $url -}}
{{- end }}

{{- define "nythronix.selector" -}}
app.kubernetes.io/name: nythronix
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "nythronix.labels" -}}
{{ include "nythronix.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Takes a map of settings. Helm reads numbers as floats, which would print 1000000 as 1e+06. */}}
{{- define "nythronix.env" -}}
{{- range $name, $value := . }}
- name: {{ $name }}
  value: {{ ternary (toString $value) (toJson $value) (kindIs "string" $value) | replace "$" "$$" | quote }}
{{- end }}
{{- end }}

{{/* Takes a list: the setting, the Secret and the key. */}}
{{- define "nythronix.secretEnv" -}}
- name: {{ index . 0 }}
  valueFrom:
    secretKeyRef: { name: {{ index . 1 | quote }}, key: {{ index . 2 }} }
{{- end }}

{{/* The proxy and the private CAs, for a container that calls outside: its variables, its mount and its volume. */}}
{{- define "nythronix.outsideEnv" -}}
{{- $proxy := .Values.proxy }}
{{- if or $proxy.url $proxy.secret }}
{{- range list "HTTPS_PROXY" "HTTP_PROXY" }}
{{- if $proxy.secret }}
{{ include "nythronix.secretEnv" (list . $proxy.secret "url") }}
{{- else }}
{{- include "nythronix.env" (dict . $proxy.url) }}
{{- end }}
{{- end }}
{{- include "nythronix.env" (dict "NO_PROXY" (concat (list ".svc" ".cluster.local") $proxy.noProxy | join ",")) }}
{{- end }}
{{- if .Values.extraCaConfigMap }}
{{- include "nythronix.env" (dict "NODE_EXTRA_CA_CERTS" "/extra-ca/ca.pem") }}
{{- end }}
{{- end }}

{{- define "nythronix.outsideMount" -}}
{{- if .Values.extraCaConfigMap -}}
- { name: extra-ca, mountPath: /extra-ca, readOnly: true }
{{- end }}
{{- end }}

{{- define "nythronix.outsideVolume" -}}
{{- with .Values.extraCaConfigMap -}}
- { name: extra-ca, configMap: { name: {{ quote . }} } }
{{- end }}
{{- end }}

{{/* What every pod's spec holds. */}}
{{- define "nythronix.pod" -}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  seccompProfile: { type: RuntimeDefault }
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
{{- end }}

{{/* What every container holds. */}}
{{- define "nythronix.container" -}}
image: {{ include "nythronix.image" . | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: { drop: [ALL] }
{{- end }}
