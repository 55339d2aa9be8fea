models:
  - name: calendar
    description: One row per day, which metrics over time are joined to.
    config:
      meta: {owner: data-platform, steward: data-platform, domain: platform, tier: 1}
      contract: {enforced: true}
    time_spine: {standard_granularity_column: date_day}
    columns:
      - {name: date_day, granularity: day, data_type: date, data_tests: [unique, not_null]}

semantic_models:
  - name: sales
    description: Sales and refunds.
    model: ref('net_sales')
    defaults: {agg_time_dimension: order_date}
    entities:
      - {name: sale, type: primary, expr: order_id}
      - {name: customer, type: foreign, expr: account_id}
    dimensions:
      - {name: order_date, type: time, type_params: {time_granularity: day}}
      - {name: region, type: categorical}
      - {name: channel, type: categorical, config: {meta: {synonyms: [sales channel]}}}
      - {name: product_line, type: categorical}
    measures:
      - {name: net_sales_usd, agg: sum}
      - {name: order_count, agg: count, expr: order_id}

  - name: customers
    description: The accounts that sales are billed to.
    model: ref('customers')
    entities:
      - {name: customer, type: primary, expr: account_id}
    dimensions:
      - {name: customer_name, type: categorical, config: {meta: {synonyms: [customer, client, account]}}}
      - {name: country, type: categorical}

metrics:
  - name: net_sales
    label: Net sales
    description: Sales less discounts, refunds and tax, in US dollars.
    type: simple
    type_params: {measure: net_sales_usd}
    config: {group: finance, meta: {synonyms: [sales, revenue, net revenue, turnover, sell, sold, spend, spent]}}

  - name: orders
    label: Orders
    description: How many sales and refunds were booked.
    type: simple
    type_params: {measure: order_count}
    config: {group: finance}

  - name: average_order_value
    label: Average order value
    description: Net sales per order, in US dollars.
    type: ratio
    type_params: {numerator: net_sales, denominator: orders}
    config: {group: finance, meta: {synonyms: [AOV, average order size]}}

  - name: net_sales_change
    label: Change in net sales
    description: Net sales, less those of the same period a year earlier.
    type: derived
    type_params:
      expr: net_sales - a_year_ago
      metrics: [net_sales, {name: net_sales, alias: a_year_ago, offset_window: 1 year}]
    config: {group: finance, meta: {synonyms: [year over year change in net sales]}}

  - name: net_sales_year_to_date
    label: Net sales, year to date
    description: Net sales since the first of January.
    type: cumulative
    type_params:
      measure: net_sales_usd
      cumulative_type_params: {grain_to_date: year, period_agg: last}
    config: {group: finance}
