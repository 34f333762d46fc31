# The five services on NATS. The manual is docs/compose.md.

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # Rotates, unlike the default.

x-settings: &settings
  SPYWEB_NATS_URL: nats://nats:4222
  SPYWEB_PROBE_PORT: "7978"

x-service: &service
  <<: *confined
  image: ${SPYWEB_IMAGE:-spyweb}
  pull_policy: never # Built once for all, under `store`.
  stop_grace_period: 30s
  env_file:
    - path: .env
      required: false
  environment: *settings
  healthcheck:
    test:
      - CMD
      - python
      - -Ic
      - from urllib.request import *; build_opener(ProxyHandler({})).open("http://127.0.0.1:7978/readyz")
    interval: 10s
    timeout: 5s
    start_period: 60s

# Any order of start works. `depends_on` is for the stop: each drains while those it needs still run.
services:
  nats:
    <<: *confined
    image: ${SPYWEB_NATS_IMAGE:-nats:2.15.3-alpine}
    command: --jetstream --store_dir /tmp --http_port 8222
    user: "10001:10001"
    tmpfs: [/tmp] # It holds only work in flight; the store has all the state.
    healthcheck:
      test: [CMD, wget, -q, -Y, "off", -O, /dev/null, "http://127.0.0.1:8222/healthz"]
      interval: 10s
      timeout: 5s

  store:
    <<: *service
    build:
      context: .
      args: [SPYWEB_PYTHON_IMAGE]
    command: spyweb serve store
    depends_on: [nats]
    # Root and these capabilities last only until the entry point has changed user.
    entrypoint: as-project-owner
    user: root
    cap_add: [CHOWN, SETGID, SETPCAP, SETUID]
    volumes:
      # The whole folder: a mount of one file misses saves by rename, and Docker would create a
      # missing jobs.toml or ui/ as a folder owned by root.
      - .:/project
      - state:/var/lib/spyweb

  scheduler:
    <<: *service
    command: spyweb serve scheduler
    depends_on: [hookrunner]

  fetcher:
    <<: *service
    # The demo job watches loopback, so each fetcher has a demo shop beside it.
    command: python /opt/spyweb/shop.py spyweb serve fetcher
    depends_on: [store]
    init: true # Collects the processes that Chromium leaves when it ends.
    tmpfs: [/tmp] # Chromium's working files. Profiles are kept by the store.

  hookrunner:
    <<: *service
    command: spyweb serve hookrunner
    depends_on: [fetcher]

  api:
    <<: *service
    command: spyweb serve api
    depends_on: [hookrunner]
    environment:
      <<: *settings
      SPYWEB_HOST: 0.0.0.0
      SPYWEB_PORT: "7979"
      SPYWEB_API_KEY: ${SPYWEB_API_KEY:-}
    ports: ["127.0.0.1:7979:7979"]

volumes:
  state:
