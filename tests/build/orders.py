"""A source of orders, for the smallest projects."""

ORDERS = {"id": "bigint", "amount": "bigint"}
SOURCE = "{{ source('s', 'orders') }}"
NEW = "{% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}"


def deliver(project, name, rows):
    project.write(f"landing/orders/{name}.csv", f"id,amount\n{rows}\n")
