# Set POSTGRES_PASSWORD (letters and digits) in the environment or in .env. See docs/running.md.
x-app: &app
  build: .
  restart: unless-stopped
  environment:
    DATABASE_URL: postgresql://reviewflow:${POSTGRES_PASSWORD:?choose a POSTGRES_PASSWORD}@postgres/reviewflow
    REDIS_URL: redis://redis:6379/0
    REVIEWFLOW_URL: ${REVIEWFLOW_URL:-http://localhost:8000}
  volumes:
    - home:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  web:
    <<: *app
    command: ["serve", "--only", "web", "--bind", "0.0.0.0:8000"]
    ports:
      - "127.0.0.1:8000:8000"
  worker:
    <<: *app
    command: ["serve", "--only", "worker"]
  beat:
    <<: *app
    command: ["serve", "--only", "beat"]
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: reviewflow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "reviewflow"]
      interval: 3s
      retries: 20
  redis:
    image: redis:7
    restart: unless-stopped
    healthcheck:
      test: ["CMD", "redis-cli", "ping"]
      interval: 3s
      retries: 20

volumes:
  home:
  database:
