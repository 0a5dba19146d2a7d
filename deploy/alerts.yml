# Prometheus rules for ordersaga. Each alert has a section of its name in docs/operate/runbook.md.
# Instances of one service report the same state, so the rules take the max and not the sum.
groups:
  - name: ordersaga
    rules:
      - alert: OrdersagaDown
        expr: absent(ordersaga_orders)
        for: 2m
        labels: {severity: page}
        annotations:
          summary: No process that runs the order service can be scraped and reach its database.

      - alert: OrdersagaServiceUnready
        expr: min by (service) (ordersaga_service_up) == 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.service }} cannot reach its database or Kafka."

      - alert: OrdersagaOutboxStuck
        expr: max by (service) (ordersaga_outbox_oldest_age_seconds) > 60
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.service }} has messages that it cannot publish."

      - alert: OrdersagaConsumerBehind
        expr: max by (service) (min_over_time(ordersaga_consumer_lag[5m])) > 10000
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.service }} is more than 10,000 records behind."

      - alert: OrdersagaOrderStuck
        # Twice the default --order-timeout.
        expr: max(ordersaga_oldest_open_order_age_seconds) > 1800
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: An order has outlasted its deadline.

      - alert: OrdersagaProviderFailing
        expr: >
          sum by (service) (rate(ordersaga_provider_calls_total{result="unknown"}[5m]))
          / sum by (service) (rate(ordersaga_provider_calls_total[5m])) > 0.5
          or max by (service) (ordersaga_provider_up) == 0
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "Most calls of {{ $labels.service }} get no clear answer."

      - alert: OrdersagaOrdersNeedAttention
        expr: max(ordersaga_orders_needing_attention) > 0
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: Orders cannot finish without a person.

      - alert: OrdersagaProviderDiffers
        expr: max(ordersaga_provider_differences) > 0
        labels: {severity: ticket}
        annotations:
          summary: The money journal and the payment provider's records differ.

      - alert: OrdersagaProviderNotCompared
        expr: max(ordersaga_provider_comparison_failed) > 0
        for: 3h
        labels: {severity: ticket}
        annotations:
          summary: The payment provider's records cannot be read.

      - alert: OrdersagaDeadLetters
        expr: max by (service) (ordersaga_dead_letters) > 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.service }} has parked records."

      - alert: OrdersagaNotificationsUndelivered
        expr: max(min_over_time(ordersaga_undelivered_notifications[15m])) > 100
        labels: {severity: ticket}
        annotations:
          summary: The shop's webhook does not accept its notifications.

      - alert: OrdersagaRecordsLost
        # A loss that is found at a start is there before the first scrape, so it shows no increase.
        expr: >
          sum by (service, topic) (
            increase(ordersaga_records_lost_total[1h]) > 0
            or (ordersaga_records_lost_total > 0 and on (job, instance) time() - process_start_time_seconds < 3600)
          )
        labels: {severity: page}
        annotations:
          summary: "Kafka deleted records of {{ $labels.topic }} before {{ $labels.service }} had read them."
