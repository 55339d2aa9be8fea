# Questions on the example that `ask` was not tuned on. A model wrote them and their answers.
# To ask them, put this file in place of the example's governance/ask_questions.yml, and run `onetruth eval ask`.
ask_questions:
  - name: fresh_1
    text: What did net sales come to in September 2025?
    sql: >
      select sum(net_sales_usd) from gold.net_sales s left join gold.customers c using (account_id) where order_date
      between '2025-09-01' and '2025-09-30'
  - name: fresh_2
    text: I'd like to see turnover by country for the third quarter of 2025
    sql: >
      select country, sum(net_sales_usd) from gold.net_sales s left join gold.customers c using (account_id) where
      order_date between '2025-07-01' and '2025-09-30' group by all
  - name: fresh_3
    text: how many orders did we get each month last year
    today: 2026-02-10
    sql: >
      select date_trunc('month', order_date), count(*) from gold.net_sales s left join gold.customers c using
      (account_id) where year(order_date) = 2025 group by all
  - name: fresh_4
    text: Canadian revenue in 2025
    sql: >
      select sum(net_sales_usd) from gold.net_sales s left join gold.customers c using (account_id) where country =
      'CA' and year(order_date) = 2025
  - name: fresh_5
    text: List our 10 largest accounts by net sales
    sql: >
      select customer_name, sum(net_sales_usd) from gold.net_sales s left join gold.customers c using (account_id)
      group by all order by 2 desc limit 10
  - name: fresh_6
    text: Which product line brings in the most revenue?
    sql: >
      select product_line, sum(net_sales_usd) from gold.net_sales s left join gold.customers c using (account_id)
      group by all order by 2 desc limit 1
  - name: fresh_7
    text: APAC Research orders, Q2 2025
    sql: >
      select count(*) from gold.net_sales s left join gold.customers c using (account_id) where s.region = 'APAC' and
      product_line = 'Research' and order_date between '2025-04-01' and '2025-06-30'
  - name: fresh_8
    text: Plot quarterly revenue for the distributor channel
    sql: >
      select date_trunc('quarter', order_date), sum(net_sales_usd) from gold.net_sales s left join gold.customers c
      using (account_id) where channel = 'distributor' group by all
  - name: fresh_9
    text: AOV and order count per product line
    sql: >
      select product_line, sum(net_sales_usd) / count(*), count(*) from gold.net_sales s left join gold.customers c
      using (account_id) group by all
  - name: fresh_10
    text: When were monthly sales at their peak?
    sql: >
      select date_trunc('month', order_date), sum(net_sales_usd) from gold.net_sales s left join gold.customers c
      using (account_id) group by all order by 2 desc limit 1
  - name: fresh_11
    text: How many orders did French customers place in 2025?
    sql: >
      select count(*) from gold.net_sales s left join gold.customers c using (account_id) where country = 'FR' and
      year(order_date) = 2025
  - name: fresh_12
    text: net sales by country, leaving out Australia
    sql: >
      select country, sum(net_sales_usd) from gold.net_sales s left join gold.customers c using (account_id) where
      country != 'AU' group by all
  - name: fresh_13
    text: Advisory against Research revenue last quarter
    today: 2026-02-10
    sql: >
      select product_line, sum(net_sales_usd) from gold.net_sales s left join gold.customers c using (account_id)
      where product_line in ('Advisory', 'Research') and order_date between '2025-10-01' and '2025-12-31' group by all
  - name: fresh_14
    text: orders in Q1 2025 compared with Q4 2025
    sql: >
      select date_trunc('quarter', order_date), count(*) from gold.net_sales s left join gold.customers c using
      (account_id) where quarter(order_date) in (1, 4) group by all
  - name: fresh_15
    text: What percent of our orders are in EMEA?
    sql: >
      select avg((region = 'EMEA')::int) from gold.net_sales
  - name: fresh_16
    text: revenue after 30 June 2025
    sql: >
      select sum(net_sales_usd) from gold.net_sales s left join gold.customers c using (account_id) where order_date >
      '2025-06-30'
  - name: fresh_17
    text: the two regions with the lowest average order value
    sql: >
      select s.region, sum(net_sales_usd) / count(*) from gold.net_sales s left join gold.customers c using
      (account_id) group by all order by 2 limit 2
  - name: fresh_18
    text: daily sales for the first week of December 2025
    sql: >
      select order_date, sum(net_sales_usd) from gold.net_sales s left join gold.customers c using (account_id) where
      order_date between '2025-12-01' and '2025-12-07' group by all
  - name: fresh_19
    text: Break out EMEA revenue by country
    sql: >
      select country, sum(net_sales_usd) from gold.net_sales s left join gold.customers c using (account_id) where
      s.region = 'EMEA' group by all
  - name: fresh_20
    text: United Kingdom orders by quarter
    sql: >
      select date_trunc('quarter', order_date), count(*) from gold.net_sales s left join gold.customers c using
      (account_id) where country = 'GB' group by all
  - name: fresh_21
    text: What was the average order value in December 2025?
    sql: >
      select sum(net_sales_usd) / count(*) from gold.net_sales s left join gold.customers c using (account_id) where
      order_date between '2025-12-01' and '2025-12-31'
  - name: fresh_22
    text: sales for the last six months by region
    today: 2026-02-10
    sql: >
      select s.region, sum(net_sales_usd) from gold.net_sales s left join gold.customers c using (account_id) where
      order_date between '2025-08-01' and '2026-01-31' group by all
  - name: fresh_23
    text: How much has Brannoch Minerals Pty Ltd bought from us?
    sql: >
      select sum(net_sales_usd) from gold.net_sales s left join gold.customers c using (account_id) where
      customer_name = 'BRANNOCH MINERALS PTY LTD'
  - name: fresh_24
    text: Which quarter of 2025 had the fewest orders?
    sql: >
      select date_trunc('quarter', order_date), count(*) from gold.net_sales s left join gold.customers c using
      (account_id) where year(order_date) = 2025 group by all order by 2 limit 1
  - name: fresh_25
    text: Sort the channels by revenue
    sql: >
      select channel, sum(net_sales_usd) from gold.net_sales s left join gold.customers c using (account_id) group by
      all
  - name: fresh_26
    text: turnover between April and June 2025 in AMER
    sql: >
      select sum(net_sales_usd) from gold.net_sales s left join gold.customers c using (account_id) where s.region =
      'AMER' and order_date between '2025-04-01' and '2025-06-30'
  - name: fresh_27
    text: Give me direct Advisory net revenue for H1 2025
    sql: >
      select sum(net_sales_usd) from gold.net_sales s left join gold.customers c using (account_id) where product_line
      = 'Advisory' and channel = 'direct' and order_date between '2025-01-01' and '2025-06-30'
  - name: fresh_28
    text: Who were the top 3 clients in Germany by sales last year?
    today: 2026-02-10
    sql: >
      select customer_name, sum(net_sales_usd) from gold.net_sales s left join gold.customers c using (account_id)
      where country = 'DE' and year(order_date) = 2025 group by all order by 2 desc limit 3
  - name: fresh_29
    text: revenue by channel and quarter
    sql: >
      select channel, date_trunc('quarter', order_date), sum(net_sales_usd) from gold.net_sales s left join
      gold.customers c using (account_id) group by all
  - name: fresh_30
    text: What's the total number of orders in the United States?
    sql: >
      select count(*) from gold.net_sales s left join gold.customers c using (account_id) where country = 'US'
  - name: fresh_31
    text: combined sales of Canada and the United States in 2025
    sql: >
      select sum(net_sales_usd) from gold.net_sales s left join gold.customers c using (account_id) where country in
      ('CA', 'US') and year(order_date) = 2025
  - name: fresh_32
    text: How much money did the Research line make in May 2025?
    sql: >
      select sum(net_sales_usd) from gold.net_sales s left join gold.customers c using (account_id) where product_line
      = 'Research' and order_date between '2025-05-01' and '2025-05-31'
  - name: fresh_33
    text: yearly net sales per region
    sql: >
      select date_trunc('year', order_date), s.region, sum(net_sales_usd) from gold.net_sales s left join
      gold.customers c using (account_id) group by all
  - name: fresh_34
    text: Who should I ask about gold.net_sales?
    mentions: [finance]
  - name: fresh_35
    text: How is the orders metric defined?
    mentions: [count(order_id)]
  - name: fresh_36
    text: Where does gold.contacts.email come from?
    mentions: [bronze.crm__contacts]
  - name: fresh_37
    text: What is in the customers table?
    mentions: [One row per billing account]
  - name: fresh_38
    text: Which dashboards use gold.net_sales?
    mentions: [board_pack]
  - name: fresh_39
    text: Which table has contacts?
    mentions: [gold.contacts]
  - name: fresh_40
    text: What does AOV stand for?
    mentions: [average_order_value]
  - name: fresh_41
    text: Which orders were refunded in 2025?
    unanswerable: true
  - name: fresh_42
    text: net sales per employee
    unanswerable: true
  - name: fresh_43
    text: customers whose revenue doubled
    unanswerable: true
  - name: fresh_44
    text: sales in fiscal 2025
    unanswerable: true
  - name: fresh_45
    text: What was the biggest sale in EMEA?
    unanswerable: true
  - name: fresh_46
    text: average monthly orders by region
    unanswerable: true
