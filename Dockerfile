FROM python:3.11-slim-bookworm AS build
COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
RUN python -m venv /opt/mannerly \
    && /opt/mannerly/bin/pip install --no-cache-dir "/source[server,discord,postgres,images]"

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --home-dir /data mannerly && install --directory --owner mannerly --mode 700 /data
COPY --from=build /opt/mannerly /opt/mannerly
ENV PATH=/opt/mannerly/bin:$PATH MANNERLY_DATA_DIR=/data
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s CMD ["python", "-c", "import httpx; httpx.get('http://127.0.0.1:8000/healthz', trust_env=False).raise_for_status()"]
ENTRYPOINT ["mannerly"]
CMD ["serve", "--host", "0.0.0.0"]
