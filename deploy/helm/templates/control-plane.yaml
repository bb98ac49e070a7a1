{{- $name := include "nythronix.name" . }}
{{- $keys := include "nythronix.keysSecret" . }}
{{- $stores := required "Set storesSecret to a Secret with the keys mysql-url and redis-url." .Values.storesSecret }}

{{- $shared := dict
  "NYX_LISTEN" "0.0.0.0:7000"
  "NYX_METRICS_LISTEN" "0.0.0.0:9464"
  "NYX_LOG_LEVEL" .Values.logLevel
  "NYX_PUBLIC_URL" (include "nythronix.publicUrl" .)
}}
{{- range list "chat" "approval" "exec" "memory" "audit" }}
{{- $_ := set $shared (printf "NYX_%s_ADDRESS" (upper .)) (printf "%s-svc-%s.%s.svc:7000" $name . $.Release.Namespace) }}
{{- end }}

{{- /* Only `kubectl exec` reaches the gateway's internal port. */}}
{{- $gateway := dict
  "NYX_LISTEN" "127.0.0.1:7000"
  "NYX_HOST" "0.0.0.0"
  "NYX_PORT" 8080
  "NYX_ALLOW_HTTP" .Values.allowHttp
  "NYX_GRPC_PORT" .Values.grpc.port
  "NYX_PUBLIC_GRPC_ADDRESS" .Values.publicGrpcAddress
  "NYX_TLS_NAMES" (append .Values.grpc.tlsNames (include "nythronix.grpcHost" .) | join ",")
  "NYX_TRUSTED_PROXIES" (join "," .Values.trustedProxies)
  "NYX_MODE" .Values.mode
  "NYX_WEB_DIR" "web/out"
  "NYX_AGENT_DIST_DIR" "dist/agent"
  "NYX_ORGANIZATION_NAME" .Values.firstOrganization.name
  "NYX_OWNER_EMAIL" .Values.firstOrganization.ownerEmail
}}

{{- /* Callers look a service's name up every 2 s. */}}
{{- $settleSeconds := add .Values.dnsCacheSeconds 5 }}

{{- range $component, $own := .Values.controlPlane }}
{{- $isGateway := eq $component "gateway" }}
{{- $callsOutside := has $component (list "gateway" "svc-chat") }}
{{- $selector := printf "%s\napp.kubernetes.io/component: %s" (include "nythronix.selector" $) $component }}
{{- $settings := mergeOverwrite (dict) $shared (ternary $gateway (dict) $isGateway) $.Values.settings ($own.settings | default dict) }}
{{- $probe := ternary "httpGet: { path: /healthz, port: http }" "grpc: { port: 7000 }" $isGateway }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}-{{ $component }}
  labels: {{- include "nythronix.labels" $ | nindent 4 }}
spec:
  replicas: {{ $own.replicas }}
  # An old pod stays until callers know the new one.
  minReadySeconds: {{ $settleSeconds }}
  strategy:
    rollingUpdate: { maxUnavailable: 0 }
  selector:
    matchLabels: {{- $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- $selector | nindent 8 }}
    spec:
      {{- include "nythronix.pod" $ | nindent 6 }}
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: {{ add $settleSeconds 15 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- $selector | nindent 14 }}
      containers:
        - name: {{ $component }}
          {{- include "nythronix.container" $ | nindent 10 }}
          command: [node, dist/{{ $component }}.mjs]
          resources: {{ $own.resources | default $.Values.resources | toJson }}
          env:
            {{- include "nythronix.secretEnv" (list "NYX_MESH_SECRET" $keys "mesh-secret") | nindent 12 }}
            {{- include "nythronix.secretEnv" (list "NYX_MYSQL_URL" $stores "mysql-url") | nindent 12 }}
            {{- include "nythronix.secretEnv" (list "NYX_REDIS_URL" $stores "redis-url") | nindent 12 }}
            {{- if $isGateway }}
            {{- include "nythronix.secretEnv" (list "NYX_SUPERVISOR_TOKEN" $keys "supervisor-token") | nindent 12 }}
            {{- end }}
            {{- if $callsOutside }}
            {{- include "nythronix.outsideEnv" $ | indent 12 }}
            {{- end }}
            {{- include "nythronix.env" $settings | indent 12 }}
          # A start may wait ten minutes for another replica's migrations.
          startupProbe: { {{ $probe }}, periodSeconds: 2, timeoutSeconds: 3, failureThreshold: 330 }
          readinessProbe: { {{ $probe }}, periodSeconds: 5, timeoutSeconds: 3 }
          livenessProbe: { {{ $probe }}, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6 }
          lifecycle:
            # It serves on while callers learn that it is leaving.
            preStop:
              exec: { command: [sleep, {{ quote $settleSeconds }}] }
          ports:
            - { name: metrics, containerPort: 9464 }
          {{- if $isGateway }}
            - { name: http, containerPort: 8080 }
            - { name: grpc, containerPort: {{ $.Values.grpc.port }} }
          envFrom:
            {{- range $.Values.gatewaySecrets }}
            - secretRef: { name: {{ quote . }} }
            {{- end }}
          {{- else }}
            - { name: mesh, containerPort: 7000 }
          {{- end }}
          volumeMounts:
            {{- if $callsOutside }}
            {{- include "nythronix.outsideMount" $ | nindent 12 }}
            {{- end }}
            - { name: store-ca, mountPath: /store-ca, readOnly: true }
            {{- if $isGateway }}
            - { name: data, mountPath: /data }
            {{- end }}
      volumes:
        {{- if $callsOutside }}
        {{- include "nythronix.outsideVolume" $ | nindent 8 }}
        {{- end }}
        - name: store-ca
          secret: { secretName: {{ quote $stores }}, optional: true, items: [{ key: ca.pem, path: ca.pem }] }
        {{- if $isGateway }}
        - { name: data, emptyDir: {} }
        {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}-{{ $component }}
  labels: {{- include "nythronix.labels" $ | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- $selector | nindent 6 }}
{{- if not $isGateway }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-{{ $component }}
  labels: {{- include "nythronix.labels" $ | nindent 4 }}
spec:
  # Callers balance each call over the replicas themselves. One shared address would pin a connection to one replica.
  clusterIP: None
  selector: {{- $selector | nindent 4 }}
  ports:
    - { name: mesh, port: 7000 }
{{- end }}
{{- end }}
