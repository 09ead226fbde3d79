# Run `regreen init` in this folder first: it makes regreen.yaml and regreen-secrets/. See docs/compose.md.
name: regreen

x-hardened: &hardened
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: [/tmp]
  logging: {driver: local}

x-often: &often
  interval: 10s
  timeout: 5s
  retries: 6
  start_period: 60s

x-settings: &settings
  type: bind
  source: ./regreen.yaml
  target: /etc/regreen/regreen.yaml
  read_only: true
  bind: {create_host_path: false}

x-service: &service
  <<: *hardened
  image: localhost/regreen
  pull_policy: never
  init: true
  stop_grace_period: 30s
  networks: [default, servers]
  depends_on: &servers
    postgres: {condition: service_healthy}
    nats: {condition: service_healthy}
  healthcheck:
    <<: *often
    test: [CMD, curl, --fail, --silent, --noproxy, "*", "http://127.0.0.1:8080/readyz"]

services:
  collector:
    <<: *service
    # The other services run the image that is built here.
    build:
      context: .
      args:
        EXTRA_PACKAGES: ${EXTRA_PACKAGES:-}
    pull_policy: build
    command: [serve, collector, --host, 0.0.0.0, --port, "8080"]
    env_file: [regreen-secrets/mesh.env, regreen-secrets/reading.env, regreen-secrets/webhooks.env]
    volumes: [*settings, "collector:/var/lib/regreen"]
    ports: ["127.0.0.1:8080:8080"]

  diagnoser:
    <<: *service
    command: [serve, diagnoser, --host, 0.0.0.0, --port, "8080"]
    env_file: [regreen-secrets/mesh.env, regreen-secrets/reading.env, regreen-secrets/models.env]
    volumes: [*settings, "diagnoser:/var/lib/regreen"]

  planner:
    <<: *service
    command: [serve, planner, --host, 0.0.0.0, --port, "8080"]
    env_file: [regreen-secrets/mesh.env, regreen-secrets/reading.env, regreen-secrets/models.env]
    volumes: [*settings, "planner:/var/lib/regreen"]

  operator:
    <<: *service
    command: [serve, operator, --host, 0.0.0.0, --port, "8080"]
    env_file: [regreen-secrets/mesh.env, regreen-secrets/locks.env, regreen-secrets/operator.env]
    volumes: [*settings, "operator:/var/lib/regreen"]
    depends_on:
      <<: *servers
      redis: {condition: service_healthy}
    # Bubblewrap makes a user namespace and mounts in it, /proc included. It needs no capability.
    security_opt:
      - no-new-privileges:true
      - seccomp=deploy/compose/seccomp.json
      - apparmor=unconfined
      - systempaths=unconfined
    # The sandbox limits each process, and this limits all of them together.
    mem_limit: 8g
    pids_limit: 4096

  console:
    <<: *service
    command: [serve, console, --host, 0.0.0.0, --port, "8080"]
    env_file:
      - regreen-secrets/mesh.env
      - regreen-secrets/reading.env
      - {path: regreen-secrets/console.env, required: false}
    volumes: [*settings, "console:/var/lib/regreen"]
    ports: ["127.0.0.1:8081:8080"]

  postgres:
    <<: *hardened
    image: pgvector/pgvector:0.8.1-pg18
    user: postgres
    networks: [servers]
    env_file: [regreen-secrets/postgres.env]
    environment: {POSTGRES_USER: regreen, POSTGRES_DB: regreen}
    command: [postgres, -c, max_connections=200]
    shm_size: 256m
    tmpfs: [/tmp, "/run/postgresql:mode=1777"]
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      <<: *often
      # Over TCP, since the server that first sets up the database listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, regreen]

  # Neither keeps anything that PostgreSQL does not: lost events are sent again, and lost locks are taken anew.
  nats:
    <<: *hardened
    image: nats:2.11.9-alpine
    user: nobody
    networks: [servers]
    env_file: [regreen-secrets/nats.env]
    command: [nats-server, --config, /etc/nats/regreen.conf]
    volumes: ["./deploy/compose/nats.conf:/etc/nats/regreen.conf:ro"]
    healthcheck:
      <<: *often
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]

  redis:
    <<: *hardened
    image: redis:8.2.2-alpine
    user: redis
    networks: [servers]
    env_file: [regreen-secrets/redis.env]
    # On standard input, the password is in no process list.
    command:
      - sh
      - -c
      - |
        exec redis-server - <<END
        requirepass $${REDIS_PASSWORD:?}
        save ""
        END
    healthcheck:
      <<: *often
      test: [CMD-SHELL, "REDISCLI_AUTH=$$REDIS_PASSWORD redis-cli ping | grep -q PONG"]

networks:
  servers: {internal: true}

volumes:
  collector:
  diagnoser:
  planner:
  operator:
  console:
  postgres:
