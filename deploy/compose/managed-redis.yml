# Added to docker-compose.yml, it uses the Redis that NYX_REDIS_URL names. docs/stores.md explains it.
x-client: &client
  environment:
    NYX_REDIS_URL: ${NYX_REDIS_URL:?Set NYX_REDIS_URL in .env}
  volumes: ['./store-ca:/store-ca:ro']
  depends_on:
    secrets: { condition: service_completed_successfully }
    redis: { condition: service_healthy, required: false }

services:
  redis:
    profiles: [unused]
  gateway: *client
  svc-chat: *client
  svc-approval: *client
  svc-exec: *client
  svc-memory: *client
  svc-audit: *client

networks:
  # The services need a way out to the server. No port of theirs is published.
  mesh: { internal: false }
