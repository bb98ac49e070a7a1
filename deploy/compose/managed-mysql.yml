# Added to docker-compose.yml, it uses the MySQL that NYX_MYSQL_URL names. docs/stores.md explains it.
x-client: &client
  environment:
    NYX_MYSQL_URL: ${NYX_MYSQL_URL:?Set NYX_MYSQL_URL in .env}
    NYX_MYSQL_DISK: ''
  volumes: ['./store-ca:/store-ca:ro']
  depends_on:
    secrets: { condition: service_completed_successfully }
    mysql: { condition: service_healthy, required: false }

services:
  mysql:
    profiles: [unused]
  gateway: *client
  svc-chat: *client
  svc-approval: *client
  svc-exec: *client
  svc-memory: *client
  svc-audit: *client
  host: *client

networks:
  # The services need a way out to the server. No port of theirs is published.
  mesh: { internal: false }
