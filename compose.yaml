# The dashboard, a worker, PostgreSQL and Qdrant. docs/team.md says what goes in .env and .streamlit/secrets.toml.
name: threadback

x-environment: &environment
  THREADBACK_DATABASE_URL: postgresql://threadback@postgres/threadback
  # Apart from the URL, where some characters would need escaping.
  PGPASSWORD: &database-password ${POSTGRES_PASSWORD:?Set it in .env to a long random value}
  THREADBACK_QDRANT_URL: http://qdrant:6333
  THREADBACK_QDRANT_API_KEY: &qdrant-key ${QDRANT_API_KEY:?Set it in .env to a long random value}
  # Passed on if they are set.
  THREADBACK_TEXT_MODEL:
  THREADBACK_IMAGE_MODEL:
  THREADBACK_SECOND_READER:

x-threadback: &threadback
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes:
    # Images, uploads and each archive's servers.json. The app and every worker must see the same ones.
    - home:/data
    - models:/cache
  depends_on:
    postgres:
      condition: service_healthy
    qdrant:
      condition: service_started

services:
  app:
    <<: *threadback
    environment:
      <<: *environment
      THREADBACK_PUBLIC_HOST: ${THREADBACK_PUBLIC_HOST:?Set it in .env to the host name that visitors will type}
      THREADBACK_ALLOW_ANYONE:
      STREAMLIT_SECRETS_FILES: /run/secrets/secrets.toml
    secrets: [secrets.toml]
    ports:
      # For a reverse proxy on this computer, which adds HTTPS.
      - 127.0.0.1:8501:8501

  worker:
    <<: *threadback
    command: [worker]
    environment: *environment
    healthcheck:
      disable: true # The image's is for the dashboard.

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: threadback
      POSTGRES_PASSWORD: *database-password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since during its first start the server answers on its socket and then restarts.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=threadback]
      interval: 5s
      retries: 12

  qdrant:
    image: qdrant/qdrant:v1.21.0
    restart: unless-stopped
    environment:
      QDRANT__SERVICE__API_KEY: *qdrant-key
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes:
      - qdrant:/qdrant/storage

secrets:
  secrets.toml:
    file: .streamlit/secrets.toml

volumes:
  home:
  models:
  postgres:
  qdrant:
