# docs/deploying.md explains this file, and the .env that it needs.

x-ghirbal: &ghirbal
  image: ghirbal:local
  init: true
  restart: unless-stopped
  volumes: ["data:/data"]
  environment:
    GHIRBAL_HOME: /data
    GHIRBAL_HOSTS: ${GHIRBAL_HOSTS:?Name the host that people will use}
    GHIRBAL_SECRET_KEY: ${GHIRBAL_SECRET_KEY:?Set it to the output of openssl rand -hex 32}
    DATABASE_URL: postgresql://ghirbal:${POSTGRES_PASSWORD:?Set it to the output of openssl rand -hex 32}@postgres:5432/ghirbal
    REDIS_URL: redis://redis:6379/0
    GHIRBAL_TIME_ZONE: ${GHIRBAL_TIME_ZONE:-}
    GHIRBAL_PLAIN_HTTP: ${GHIRBAL_PLAIN_HTTP:-}
    GHIRBAL_PRIVATE_WEBHOOKS: ${GHIRBAL_PRIVATE_WEBHOOKS:-}
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-check: &check {interval: 30s, timeout: 20s, retries: 3, start_period: 60s}

x-gpu: &gpu
  profiles: [gpu]
  deploy:
    resources:
      reservations:
        devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: ghirbal
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it to the output of openssl rand -hex 32}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, ghirbal]
      interval: 5s
      retries: 20

  # It holds nothing that the database lacks, so it keeps no files.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      retries: 20

  migrate:
    <<: *ghirbal
    build: .
    restart: "no"
    command: [upgrade]
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *ghirbal
    command: [web, --bind, "0.0.0.0:8000", --workers, "${WEB_WORKERS:-2}"]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]

  scheduler:
    <<: *ghirbal
    command: [scheduler]
    healthcheck: {<<: *check, test: [CMD, ghirbal, alive, scheduler]}

  imports:
    <<: *ghirbal
    command: [worker, imports]
    healthcheck: {<<: *check, test: [CMD, ghirbal, alive, imports]}

  scoring: &scoring
    <<: *ghirbal
    command: [worker, scoring]
    healthcheck: {<<: *check, test: [CMD, ghirbal, alive, scoring]}

  training: &training
    <<: *ghirbal
    command: [worker, training]
    healthcheck: {<<: *check, test: [CMD, ghirbal, alive, training]}

  scoring-gpu:
    <<: [*gpu, *scoring]

  training-gpu:
    <<: [*gpu, *training]

volumes:
  data:
  postgres:
