# Two instances of every service, on one Kafka broker and one PostgreSQL server.
#
#   export ORDERSAGA_API_TOKEN=$(openssl rand -hex 24) ORDERSAGA_ADMIN_TOKEN=$(openssl rand -hex 24)
#   docker compose up --build
#
# The instances answer on 127.0.0.1:6080 and 127.0.0.1:6081. Kafka and PostgreSQL publish no port.
name: ordersaga

x-instance: &instance
  build: .
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  # Time to finish the provider calls in flight, which may take 10 s each.
  stop_grace_period: 30s
  environment:
    ORDERSAGA_BROKERS: kafka:9092
    # The password becomes part of a URL, so keep it to letters and digits.
    ORDERSAGA_STORE: postgres://ordersaga:${POSTGRES_PASSWORD:-ordersaga}@postgres:5432/ordersaga?sslmode=disable
    ORDERSAGA_API_TOKEN: ${ORDERSAGA_API_TOKEN:?set it to the bearer token of the shop}
    ORDERSAGA_ADMIN_TOKEN: ${ORDERSAGA_ADMIN_TOKEN:?set it to the bearer token of operators}
  depends_on:
    kafka:
      condition: service_healthy
    postgres:
      condition: service_healthy

services:
  ordersaga-1:
    <<: *instance
    ports: ["127.0.0.1:6080:6080"]

  ordersaga-2:
    <<: *instance
    ports: ["127.0.0.1:6081:6080"]

  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      # The image's default is under /tmp, outside the volume.
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      # With no replica to fall back on, a write is durable only once it is on disk.
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "localhost:9092", --list]
      # Each check starts a JVM, so they are kept far apart.
      interval: 15s
      timeout: 15s
      retries: 5
      start_period: 60s

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: ordersaga
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-ordersaga}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, because the temporary server that sets up a new volume answers on the Unix socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, ordersaga]
      interval: 5s
      timeout: 5s
      retries: 5
      start_period: 30s

volumes:
  kafka:
  postgres:
