# PostgreSQL, MLflow, Dask and the runner. docs/many-machines.md says how to use it.
name: lossbench

x-lossbench: &lossbench
  build: .
  pull_policy: build
  init: true

x-password: &password ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in a file named .env}

x-patience: &patience
  interval: 5s
  timeout: 5s
  retries: 12
  start_period: 60s

services:
  postgres:
    image: postgres:17.4-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: mlflow
      POSTGRES_DB: mlflow
      POSTGRES_PASSWORD: *password
    volumes: [database:/var/lib/postgresql/data]
    networks: [database]
    healthcheck:
      <<: *patience
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, "5432", -U, mlflow]

  mlflow:
    <<: *lossbench
    restart: unless-stopped
    command:
      - mlflow
      - server
      - --host=0.0.0.0
      - --port=5000
      - --workers=1
      - --backend-store-uri=postgresql+psycopg2://mlflow@postgres:5432/mlflow
      - --artifacts-destination=/artifacts
      # This list replaces MLflow's defaults, and each entry must have the port that the client used.
      - --allowed-hosts=mlflow:5000,localhost:5000,127.0.0.1:5000
    environment:
      PGPASSWORD: *password # not in the URI, which shows in process lists and needs escaping
      MLFLOW_DISABLE_TELEMETRY: "true"
      MLFLOW_MODEL_CATALOG_URI: ""
      MLFLOW_SERVER_ENABLE_JOB_EXECUTION: "false"
    ports: ["127.0.0.1:5000:5000"]
    volumes: [artifacts:/artifacts]
    networks: [database, default]
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      <<: *patience
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:5000/health')"]

  scheduler:
    <<: *lossbench
    restart: unless-stopped
    command: [dask, scheduler, --host=0.0.0.0, --port=8786, --no-dashboard, "--dashboard-address=0.0.0.0:8787"]
    networks: [cluster]
    healthcheck:
      <<: *patience
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8787/health')"]

  worker:
    <<: *lossbench
    restart: unless-stopped
    command: [dask, worker, "tcp://scheduler:8786", --nthreads=1, --no-dashboard, "--dashboard-address=127.0.0.1:8790"]
    deploy:
      replicas: ${WORKERS:-4} # not --scale, which the next `docker compose run` would undo
    networks: [cluster]
    depends_on:
      scheduler: {condition: service_healthy}
    healthcheck:
      <<: *patience
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8790/health')"]

  runner:
    <<: *lossbench
    entrypoint: [lossbench, run, "--scheduler=tcp://scheduler:8786", --cache-dir=/work/cache]
    command: [--suite=regression]
    environment:
      MLFLOW_TRACKING_URI: http://mlflow:5000
    volumes: [work:/work]
    networks: [cluster, default]
    depends_on:
      mlflow: {condition: service_healthy}
      worker: {condition: service_healthy}

# Dask runs whatever it is sent, so its network has no way in or out but through the runner.
networks:
  cluster: {internal: true}
  database: {internal: true}

volumes:
  artifacts:
  database:
  work:
