# Mannerly on PostgreSQL. Settings go in .env: see docs/operating.md.
name: mannerly

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  mannerly:
    <<: *confined
    build: .
    command: serve --host 0.0.0.0 ${DISCORD_TOKEN:+--discord}
    env_file: .env
    environment:
      DISCORD_TOKEN: ${DISCORD_TOKEN:-}
      MANNERLY_DATA_DIR: /data
      MANNERLY_DATABASE_URL: postgresql://mannerly@db/mannerly
      PGPASSWORD: &password ${POSTGRES_PASSWORD:?put a password of your own in .env}
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["data:/data"]
    read_only: true
    tmpfs: [/tmp]
    init: true
    ulimits: { nofile: 8192 }
    stop_grace_period: 45s
    depends_on:
      db: { condition: service_healthy }

  db:
    <<: *confined
    image: postgres:17
    user: postgres
    environment:
      POSTGRES_USER: mannerly
      POSTGRES_PASSWORD: *password
    volumes: ["db:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which opens only once the first start has made the database.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=mannerly]
      interval: 5s
      start_period: 60s

  ollama:
    <<: *confined
    image: ollama/ollama
    profiles: [ollama]
    environment:
      OLLAMA_NO_CLOUD: "1"
    volumes: ["ollama:/root/.ollama"]

volumes:
  data:
  db:
  ollama:
