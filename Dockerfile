FROM python:3.13-slim-trixie AS build

RUN python -m venv /opt/forecaster
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY forecaster forecaster
RUN /opt/forecaster/bin/pip install --no-cache-dir --constraint constraints.txt ".[postgres,grid]"


FROM python:3.13-slim-trixie

# LightGBM needs OpenMP to train. Debian keeps only the newest build, so it cannot be pinned.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home --home-dir /tmp forecaster \
    && install --directory --owner forecaster /data
COPY --from=build /opt/forecaster /opt/forecaster

ENV PATH=/opt/forecaster/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    FORECASTER_CONFIG=/config/forecaster.toml \
    FORECASTER_DATA_DIR=/data
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000

# /health fails until the first run has finished, and that run fetches weeks of weather.
HEALTHCHECK --interval=1m --timeout=10s --start-period=30m \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
ENTRYPOINT ["forecaster"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
