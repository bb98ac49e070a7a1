# For `NYX_METRICS_PORT=9464 npm start`. The alerts and the dashboard expect the job's name.
rule_files: [alerts.yml]
scrape_configs:
  - job_name: nythronix
    scrape_interval: 15s
    static_configs:
      - { targets: ['127.0.0.1:9464'], labels: { instance: gateway } }
      - { targets: ['127.0.0.1:9465'], labels: { instance: svc-chat } }
      - { targets: ['127.0.0.1:9466'], labels: { instance: svc-approval } }
      - { targets: ['127.0.0.1:9467'], labels: { instance: svc-exec } }
      - { targets: ['127.0.0.1:9468'], labels: { instance: svc-memory } }
      - { targets: ['127.0.0.1:9469'], labels: { instance: svc-audit } }
      - { targets: ['127.0.0.1:9470'], labels: { instance: supervisor } }
