FROM golang:1.26 AS build
WORKDIR /src

# Modules come first, so that a change to the code does not download them again.
COPY go.mod go.sum ./
RUN go mod download

COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /out/ordersaga ./cmd/ordersaga \
    && scripts/notices >/out/THIRD_PARTY_NOTICES.txt \
    && mkdir /out/data

# This base adds root certificates, for providers and brokers behind TLS, and has no shell.
FROM gcr.io/distroless/static-debian13:nonroot
COPY --from=build /out/ordersaga /usr/local/bin/ordersaga
COPY --from=build /out/THIRD_PARTY_NOTICES.txt /usr/share/doc/ordersaga/
# A new volume takes its owner from this folder, which lets the embedded stores write to it.
COPY --from=build --chown=65532:65532 /out/data /data

# Numeric, so that Kubernetes can tell that it is not root.
USER 65532:65532

# Beyond loopback the server starts only with ORDERSAGA_API_TOKEN and ORDERSAGA_ADMIN_TOKEN set.
ENV ORDERSAGA_LISTEN=0.0.0.0:6080 ORDERSAGA_DATA=/data
# After an erasure SQLite needs room for a copy of a database, and the root file system may be read-only.
ENV SQLITE_TMPDIR=/data
EXPOSE 6080

ENTRYPOINT ["/usr/local/bin/ordersaga"]
CMD ["serve"]
