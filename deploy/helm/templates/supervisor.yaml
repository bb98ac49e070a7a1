{{- $name := printf "%s-supervisor" (include "nythronix.name" .) }}
{{- $server := printf "%s:%d" (include "nythronix.grpcHost" .) (int .Values.grpc.port) }}
{{- $settings := dict
  "NYX_SERVER" $server
  "NYX_CA_FILE" "/authority/ca.pem"
  "NYX_METRICS_LISTEN" "0.0.0.0:9464"
  "NYX_LOG_LEVEL" .Values.logLevel
  "NYX_MODE" .Values.mode
  "NYX_DRIVER" "kubernetes"
  "NYX_WORKER_IMAGE" (include "nythronix.image" .)
  "NYX_WORKER_NAMESPACE" (include "nythronix.workerNamespace" .)
  "NYX_WORKER_NODE_SELECTOR" (toJson (.Values.nodeSelector | default dict))
  "NYX_WORKER_TOLERATIONS" (toJson (.Values.tolerations | default list))
  "NYX_WORKER_SERVER" $server
  "NYX_LLM_PROFILES_FILE" "/llm/llm-profiles.json"
  "NYX_SKILLS_FILE" "/llm/skills.json"
  "LITELLM_BASE_URL" .Values.llm.baseUrl
  "LITELLM_MODEL" .Values.llm.model
  "NYX_LLM_API" .Values.llm.api
  "NYX_LLM_OPTIONS" (toJson .Values.llm.options)
}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  labels: {{- include "nythronix.labels" . | nindent 4 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- include "nythronix.labels" . | nindent 4 }}
spec:
  # Workers run on while it is away, and the next one adopts them.
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels:
      {{- include "nythronix.selector" . | nindent 6 }}
      app.kubernetes.io/component: supervisor
  template:
    metadata:
      labels:
        {{- include "nythronix.selector" . | nindent 8 }}
        app.kubernetes.io/component: supervisor
    spec:
      {{- include "nythronix.pod" . | nindent 6 }}
      serviceAccountName: {{ $name }}
      initContainers:
        - name: authority
          {{- include "nythronix.container" . | nindent 10 }}
          command: [nythronix, save-authority, {{ quote $server }}, /authority/ca.pem]
          resources: {{ toJson .Values.resources }}
          volumeMounts:
            - { name: authority, mountPath: /authority }
      containers:
        - name: supervisor
          {{- include "nythronix.container" . | nindent 10 }}
          command: [node, dist/supervisor.mjs]
          resources: {{ .Values.supervisor.resources | default .Values.resources | toJson }}
          ports:
            - { name: metrics, containerPort: 9464 }
          readinessProbe: { httpGet: { path: /metrics, port: metrics }, timeoutSeconds: 3 }
          livenessProbe: { httpGet: { path: /metrics, port: metrics }, timeoutSeconds: 5, failureThreshold: 6 }
          env:
            {{- include "nythronix.secretEnv" (list "NYX_SUPERVISOR_TOKEN" (include "nythronix.keysSecret" .) "supervisor-token") | nindent 12 }}
            {{- include "nythronix.outsideEnv" . | indent 12 }}
            {{- include "nythronix.env" (mergeOverwrite $settings .Values.supervisor.settings) | indent 12 }}
            {{- with .Values.llm.secret }}
            - name: LITELLM_API_KEY
              valueFrom:
                secretKeyRef: { name: {{ quote . }}, key: api-key, optional: true }
            {{- end }}
          volumeMounts:
            - { name: authority, mountPath: /authority, readOnly: true }
            {{- include "nythronix.outsideMount" . | nindent 12 }}
            {{- if .Values.llm.secret }}
            # The whole folder, so that an edit of the Secret arrives with no restart.
            - { name: llm, mountPath: /llm, readOnly: true }
            {{- end }}
      volumes:
        - { name: authority, emptyDir: {} }
        {{- include "nythronix.outsideVolume" . | nindent 8 }}
        {{- with .Values.llm.secret }}
        - { name: llm, secret: { secretName: {{ quote . }} } }
        {{- end }}
