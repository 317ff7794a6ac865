# The image holds the Debian package, so its libraries are those that the program was linked with.
ARG BASE=debian:bookworm-slim

FROM ${BASE} AS build
RUN apt-get update && apt-get install -y --no-install-recommends make
WORKDIR /source
COPY . .
RUN make deb

FROM ${BASE}
COPY --from=build /source/build/berth_*.deb /tmp/
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates /tmp/berth_*.deb \
    && rm -rf /tmp/berth_*.deb /var/lib/apt/lists/*
USER 65532:65532
EXPOSE 9080
ENTRYPOINT ["/usr/bin/berth"]
CMD ["run", "--listen=:9080"]
