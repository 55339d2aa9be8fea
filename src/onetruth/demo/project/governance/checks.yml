# See how they did with: onetruth quality
assets:
  - name: silver.int_orders
    checks:
      - {kind: accepted_values, column: kind, values: [sale, refund, cancelled]}
      - {kind: volume_change, tolerance: 0.5, on_failure: warn}
      # Every order that was not cancelled is in net sales, in each channel.
      - {kind: reconcile, to: gold.net_sales, by: [channel], where: "kind != 'cancelled'", to_where: "true"}

# Whom `onetruth monitor` tells. Channels are set in onetruth.yml.
owners:
  - {name: finance, email: finance@example.com}
  - {name: sales-ops, email: sales-ops@example.com}
  - {name: research, email: research@example.com}
  - {name: data-platform, email: data-platform@example.com}
