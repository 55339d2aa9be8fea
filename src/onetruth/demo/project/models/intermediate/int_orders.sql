{{ config(materialized='incremental', incremental_strategy='append', on_schema_change='fail') }}

with orders as (
    select * from {{ ref('stg_erp_us__orders') }}
    union all
    select * from {{ ref('stg_erp_eu__orders') }}
    union all
    select * from {{ ref('stg_distributor__sales') }}
)

select
    orders.order_id,
    orders.channel,
    orders.order_date,
    orders.account_id,
    orders.product_id,
    orders.kind,
    orders.currency,
    orders.gross_amount,
    orders.discount_amount,
    orders.tax_amount,
    orders._batch_id
from orders
{% if is_incremental() %}
-- New batches are enough: when an old one is corrected or withdrawn, onetruth builds this model from nothing.
where orders._batch_id not in (select loaded._batch_id from {{ this }} as loaded)
{% endif %}
