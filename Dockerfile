FROM python:3.11.11-slim-bookworm

COPY requirements.txt /src/
RUN pip install --no-cache-dir -r /src/requirements.txt
COPY . /src/
RUN pip install --no-cache-dir --no-deps /src \
    && useradd --create-home --uid 1000 lossbench \
    && install -d -o lossbench /work /artifacts

USER lossbench
WORKDIR /work
ENV MLFLOW_DISABLE_TELEMETRY=true
CMD ["lossbench", "--help"]
