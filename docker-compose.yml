# docs/deploy.md explains this file. Settings go in a `.env` file beside it.
name: nythronix

x-product: &product
  image: nythronix
  # The `secrets` service builds it, and every other waits for that one.
  pull_policy: never
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  logging: &logging
    driver: local

x-service-settings: &service-settings
  NYX_LISTEN: 0.0.0.0:7000
  NYX_METRICS_LISTEN: 0.0.0.0:9464
  NYX_MESH_SECRET_FILE: /secrets/mesh/mesh-secret
  NYX_MYSQL_URL_FILE: /secrets/mesh/mysql-url
  NYX_MYSQL_DISK: /disk
  NYX_REDIS_URL_FILE: /secrets/mesh/redis-url
  NYX_CHAT_ADDRESS: svc-chat:7000
  NYX_APPROVAL_ADDRESS: svc-approval:7000
  NYX_EXEC_ADDRESS: svc-exec:7000
  NYX_MEMORY_ADDRESS: svc-memory:7000
  NYX_AUDIT_ADDRESS: svc-audit:7000
  NYX_PUBLIC_URL: &public-url ${NYX_PUBLIC_URL:-http://localhost:${NYX_PORT:-8080}}
  NYX_LOG_LEVEL: ${NYX_LOG_LEVEL:-info}

# For whatever calls outside: workers, single sign-on and notifiers.
x-outside-settings: &outside-settings
  HTTPS_PROXY: ${HTTPS_PROXY:-${https_proxy:-}}
  HTTP_PROXY: ${HTTP_PROXY:-${http_proxy:-}}
  NO_PROXY: gateway,litellm,host.docker.internal,${NO_PROXY:-${no_proxy:-}}
  NODE_EXTRA_CA_CERTS: ${NODE_EXTRA_CA_CERTS:+/certificates/extra-ca.pem}
x-extra-ca: &extra-ca ${NODE_EXTRA_CA_CERTS:-/dev/null}:/certificates/extra-ca.pem:ro
x-engine-host: &engine-host ['host.docker.internal:host-gateway']

x-service: &service
  <<: *product
  restart: unless-stopped
  environment: *service-settings
  # Any other setting of the control plane. Unlike `.env`, it must hold no LLM key.
  env_file: [{ path: control-plane.env, required: false }]
  volumes: ['mesh-secrets:/secrets/mesh:ro', 'disk:/disk']
  networks: [mesh]
  depends_on:
    mysql: { condition: service_healthy }
    redis: { condition: service_healthy }
  healthcheck: &health
    test: [CMD, nythronix, health]
    interval: 10s
    timeout: 10s
    start_period: 2m

services:
  secrets:
    <<: *product
    build: .
    command: [nythronix, share-secrets, /secrets]
    network_mode: none
    volumes:
      - host:/data
      - mesh-secrets:/secrets/mesh
      - store-secrets:/secrets/stores
      - supervisor-secrets:/secrets/supervisor

  mysql:
    image: mysql:8.4
    command: [mysqld, --skip-log-bin, --max-connections=500, --performance-schema=OFF]
    restart: unless-stopped
    stop_grace_period: 1m
    logging: *logging
    environment:
      MYSQL_DATABASE: nythronix
      MYSQL_USER: nythronix
      MYSQL_PASSWORD_FILE: /secrets/stores/mysql-password
      MYSQL_ROOT_PASSWORD_FILE: /secrets/stores/mysql-password
      MYSQL_ROOT_HOST: localhost
    volumes: ['mysql:/var/lib/mysql', 'store-secrets:/secrets/stores:ro']
    networks: [mesh]
    depends_on:
      secrets: { condition: service_completed_successfully }
    healthcheck:
      <<: *health
      # Over TCP, which the image's temporary set-up server does not listen on.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1]

  redis:
    image: redis:7.4
    command: [redis-server, /secrets/stores/redis.conf, --appendonly, 'yes', --maxmemory-policy, noeviction]
    restart: unless-stopped
    logging: *logging
    volumes: ['redis:/data', 'store-secrets:/secrets/stores:ro']
    networks: [mesh]
    depends_on:
      secrets: { condition: service_completed_successfully }
    healthcheck:
      <<: *health
      test: [CMD-SHELL, 'REDISCLI_AUTH=$$(cat /secrets/stores/redis-password) redis-cli ping | grep -q PONG']

  svc-chat:
    <<: *service
    command: [node, dist/svc-chat.mjs]
    environment:
      <<: [*service-settings, *outside-settings]
    volumes: ['mesh-secrets:/secrets/mesh:ro', 'disk:/disk', *extra-ca]
    extra_hosts: *engine-host
    networks: [mesh, outside]

  svc-approval:
    <<: *service
    command: [node, dist/svc-approval.mjs]

  svc-exec:
    <<: *service
    command: [node, dist/svc-exec.mjs]

  svc-memory:
    <<: *service
    command: [node, dist/svc-memory.mjs]

  svc-audit:
    <<: *service
    command: [node, dist/svc-audit.mjs]

  gateway:
    <<: *service
    command: [node, dist/gateway.mjs]
    environment:
      <<: [*service-settings, *outside-settings]
      # Only `provision` and `docker compose exec` call it, and workers must not.
      NYX_LISTEN: 127.0.0.1:7000
      NYX_HOST: 0.0.0.0
      NYX_PORT: '8080'
      NYX_GRPC_PORT: ${NYX_GRPC_PORT:-50051}
      NYX_PUBLIC_GRPC_ADDRESS: ${NYX_PUBLIC_GRPC_ADDRESS:-}
      NYX_ALLOW_HTTP: ${NYX_ALLOW_HTTP:-}
      NYX_TLS_CABINET: ${NYX_TLS_CABINET:-}
      NYX_TLS_CABINET_CERT_FILE: ${NYX_TLS_CABINET_CERT_FILE:+/certificates/cabinet.pem}
      NYX_TLS_CABINET_KEY_FILE: ${NYX_TLS_CABINET_KEY_FILE:+/certificates/cabinet.key}
      NYX_TLS_AT_PROXY: ${NYX_TLS_AT_PROXY:-}
      NYX_TRUSTED_PROXIES: ${NYX_TRUSTED_PROXIES:-}
      NYX_TLS_NAMES: gateway,${NYX_TLS_NAMES:-}
      NYX_MODE: ${NYX_MODE:-self-hosted}
      NYX_SUPERVISOR_TOKEN_FILE: /secrets/supervisor/token
      # Whose password `nythronix reset-password` resets, if it is given no email.
      NYX_OWNER_EMAIL: ${NYX_OWNER_EMAIL:-}
      NYX_WEB_DIR: web/out
      NYX_AGENT_DIST_DIR: dist/agent
    ports:
      - ${NYX_HOST:-127.0.0.1}:${NYX_PORT:-8080}:8080
      - ${NYX_HOST:-127.0.0.1}:${NYX_GRPC_PORT:-50051}:${NYX_GRPC_PORT:-50051}
    volumes:
      - mesh-secrets:/secrets/mesh:ro
      - disk:/disk
      - supervisor-secrets:/secrets/supervisor:ro
      - ${NYX_TLS_CABINET_CERT_FILE:-/dev/null}:/certificates/cabinet.pem:ro
      - ${NYX_TLS_CABINET_KEY_FILE:-/dev/null}:/certificates/cabinet.key:ro
      - *extra-ca
    extra_hosts: *engine-host
    networks: [mesh, workers, outside]

  authority:
    <<: *product
    command: [nythronix, save-authority, 'gateway:${NYX_GRPC_PORT:-50051}', /secrets/supervisor/ca.pem]
    volumes: ['supervisor-secrets:/secrets/supervisor']
    networks: [mesh]
    depends_on:
      gateway: { condition: service_healthy }

  supervisor:
    <<: *product
    command: [node, dist/supervisor.mjs]
    restart: unless-stopped
    # The engine's socket belongs to root, and the profiles file to whoever edits it.
    user: root
    cap_add: [DAC_READ_SEARCH]
    environment:
      <<: *outside-settings
      NYX_SERVER: gateway:${NYX_GRPC_PORT:-50051}
      NYX_CA_FILE: /secrets/supervisor/ca.pem
      NYX_SUPERVISOR_TOKEN_FILE: /secrets/supervisor/token
      NYX_METRICS_LISTEN: 0.0.0.0:9464
      NYX_LOG_LEVEL: ${NYX_LOG_LEVEL:-info}
      NYX_MODE: ${NYX_MODE:-self-hosted}
      NYX_DRIVER: docker
      NYX_WORKER_IMAGE: nythronix
      NYX_WORKER_NETWORK: ${COMPOSE_PROJECT_NAME:-nythronix}_workers
      NYX_WORKER_MEMORY_MIB: ${NYX_WORKER_MEMORY_MIB:-}
      NYX_HUNG_GRACE_SECS: ${NYX_HUNG_GRACE_SECS:-}
      NYX_LLM_PROFILES_FILE: /project/llm-profiles.json
      NYX_SKILLS_FILE: /project/skills.json
      LITELLM_BASE_URL: ${LITELLM_BASE_URL:-}
      LITELLM_API_KEY: ${LITELLM_API_KEY:-}
      LITELLM_MODEL: ${LITELLM_MODEL:-}
      NYX_LLM_API: ${NYX_LLM_API:-}
      NYX_LLM_OPTIONS: ${NYX_LLM_OPTIONS:-}
    volumes:
      - /var/run/docker.sock:/var/run/docker.sock
      - supervisor-secrets:/secrets/supervisor:ro
      # The folder, because a mounted file can neither be missing nor be replaced by an editor.
      - .:/project:ro
      - *extra-ca
    networks: [mesh]
    depends_on:
      authority: { condition: service_completed_successfully }
    healthcheck:
      <<: *health
      test: [CMD, node, -e, "fetch('http://127.0.0.1:9464/metrics')"]

  provision:
    <<: *product
    command: [nythronix, provision]
    network_mode: service:gateway
    environment:
      NYX_LISTEN: 127.0.0.1:7000
      NYX_GRPC_PORT: ${NYX_GRPC_PORT:-50051}
      NYX_MESH_SECRET_FILE: /secrets/mesh/mesh-secret
      NYX_PUBLIC_URL: *public-url
      NYX_OWNER_EMAIL: ${NYX_OWNER_EMAIL:-}
      NYX_ORGANIZATION_NAME: ${NYX_ORGANIZATION_NAME:-}
    volumes: ['host:/data', 'mesh-secrets:/secrets/mesh:ro']
    depends_on:
      gateway: { condition: service_healthy }
      svc-chat: { condition: service_healthy }

  # docker compose run --rm -T host backup - > nythronix-nightly.tar.gz
  host:
    <<: *product
    profiles: [tools]
    entrypoint: [nythronix]
    logging: { driver: none }
    environment:
      NYX_MYSQL_URL_FILE: /secrets/mesh/mysql-url
    volumes: ['host:/data', 'mesh-secrets:/secrets/mesh:ro']
    networks: [mesh]
    depends_on:
      mysql: { condition: service_healthy }

  litellm:
    profiles: [litellm]
    image: ghcr.io/berriai/litellm:main-stable
    command: [--config, /config/config.yaml, --port, '4000']
    restart: unless-stopped
    logging: *logging
    environment:
      LITELLM_MASTER_KEY: ${LITELLM_API_KEY:-}
    volumes: ['./litellm:/config:ro']
    extra_hosts: *engine-host
    networks: [workers]

  caddy:
    profiles: [caddy]
    image: caddy:2
    # Caddy would take a last slash for a path, and serve that page alone.
    command: [sh, -c, 'SITE=$${SITE%/} exec caddy run --config /etc/caddy/Caddyfile']
    restart: unless-stopped
    logging: *logging
    environment:
      SITE: *public-url
      GATEWAY: gateway:8080
    ports: ['80:80', '443:443']
    volumes: ['./deploy/Caddyfile:/etc/caddy/Caddyfile:ro', 'caddy:/data']
    networks: [outside]

networks:
  mesh: { internal: true }
  # Workers reach the gateway, their model and their MCP servers, and nothing of `mesh`.
  workers:
  # For published ports, single sign-on and notifications.
  outside:

volumes:
  host:
  mesh-secrets:
  store-secrets:
  supervisor-secrets:
  # Empty. It shares a disk with the volume `mysql`, so the services can see when that is full.
  disk:
  mysql:
  redis:
  caddy:
