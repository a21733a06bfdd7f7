# Build from the repository's root: docker build -f deploy/Dockerfile -t streamsent:0.1.0 .

FROM python:3.13-slim AS base
# Numba's cache is keyed by the CPU, and the build machine's need not be the one that runs the image.
ENV PATH=/opt/streamsent/bin:$PATH \
    NUMBA_CPU_NAME=generic

FROM base AS build
WORKDIR /src
COPY . .
RUN python -m venv /opt/streamsent \
    && pip install --no-cache-dir --constraint constraints.txt ".[dashboard]" \
    && pip uninstall --yes pip
# -P has Python compile the installed package, and not the source in this folder.
RUN install -m 755 deploy/image/entrypoint /opt/streamsent/bin/entrypoint \
    && NUMBA_CACHE_DIR=/opt/streamsent/compiled python -P -m streamsent.service.warm_up

FROM base
COPY --from=build /opt/streamsent /opt/streamsent
ENV NUMBA_CACHE_DIR=/dev/shm/streamsent \
    STREAMSENT_HTTP__HOST=0.0.0.0
USER 65532:65532
EXPOSE 9464 8050
ENTRYPOINT ["entrypoint"]
CMD ["run"]
