# It needs POSTGRES_PASSWORD and REDIS_PASSWORD, in the environment or in .env. See docs/running.md.
x-app: &app
  build: .
  init: true
  restart: unless-stopped
  environment:
    # The passwords stand apart from the addresses, so that any character will do in them.
    DATABASE_URL: ${DATABASE_URL:-postgresql://reviewflow@postgres/reviewflow}
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a POSTGRES_PASSWORD}
    REDIS_URL: ${REDIS_URL:-redis://redis:6379/0}
    REDIS_PASSWORD: ${REDIS_PASSWORD:?choose a REDIS_PASSWORD}
    REVIEWFLOW_URL: ${REVIEWFLOW_URL:-http://localhost:8000}
    REVIEWFLOW_LOG_LEVEL: ${REVIEWFLOW_LOG_LEVEL:-info}
    REVIEWFLOW_ALLOWED_HOSTS: ${REVIEWFLOW_ALLOWED_HOSTS:-}
    REVIEWFLOW_MAX_UPLOAD_MB: ${REVIEWFLOW_MAX_UPLOAD_MB:-}
    REVIEWFLOW_METRICS_TOKEN: ${REVIEWFLOW_METRICS_TOKEN:-}
    REVIEWFLOW_PROXIES: ${REVIEWFLOW_PROXIES:-}
    REVIEWFLOW_REQUESTS_A_MINUTE: ${REVIEWFLOW_REQUESTS_A_MINUTE:-}
    REVIEWFLOW_SECRET_KEY: ${REVIEWFLOW_SECRET_KEY:-}
    REVIEWFLOW_STORAGE: ${REVIEWFLOW_STORAGE:-}
    REVIEWFLOW_STORAGE_OPTIONS: ${REVIEWFLOW_STORAGE_OPTIONS:-}
    REVIEWFLOW_WEBHOOK_NETWORKS: ${REVIEWFLOW_WEBHOOK_NETWORKS:-}
  volumes:
    - home:/data
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy
  healthcheck:
    test: ["CMD", "reviewflow", "check_workers"]
    interval: 30s
    timeout: 20s
    start_period: 60s

services:
  web:
    <<: *app
    command: ["serve", "--only", "web", "--bind", "0.0.0.0:8000"]
    ports:
      - "127.0.0.1:8000:8000"
    healthcheck:
      test: ["CMD", "python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/health/ready')"]
      interval: 10s
      timeout: 5s
      start_period: 60s
  worker:
    <<: *app
    command: ["serve", "--only", "worker"]
  beat:
    <<: *app
    command: ["serve", "--only", "beat"]
  postgres:
    image: postgres:18
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: reviewflow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a POSTGRES_PASSWORD}
    volumes:
      # Since 18 the image keeps its data in a folder under this one.
      - database:/var/lib/postgresql
    healthcheck:
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "reviewflow"]
      interval: 3s
      retries: 20
  redis:
    image: redis:8
    restart: unless-stopped
    # It only wakes the workers, so it keeps nothing.
    command: ["redis-server", "--save", "", "--requirepass", "${REDIS_PASSWORD:?choose a REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?choose a REDIS_PASSWORD}
    healthcheck:
      test: ["CMD", "redis-cli", "ping"]
      interval: 3s
      retries: 20

volumes:
  home:
  database:
