"""The question that the example answers, and the commands to try after it."""

from onetruth.values import Value

QUESTION = "What were our net sales, by region?"
QUERY = """\
select region, count(*) as orders, sum(net_sales_usd) as net_sales_usd
from gold.net_sales
group by region
order by net_sales_usd desc"""


class Suggestion(Value):
    purpose: str
    arguments: tuple[str, ...]
    """What follows `onetruth`, in the example's folder."""


SUGGESTIONS = (
    Suggestion(purpose="Where did that number come from?", arguments=("trace", "gold.net_sales.net_sales_usd")),
    Suggestion(
        purpose="What would a wrong exchange rate reach?", arguments=("impact", "silver.treasury__rates.usd_per_unit")
    ),
    Suggestion(
        purpose="Which rows were rejected, and why?",
        arguments=("sql", "select source, line, reason from governance.dead_letters"),
    ),
    Suggestion(purpose="Which columns hold personal data?", arguments=("describe", "gold.contacts")),
    Suggestion(
        purpose="What does an analyst for one region see of them?",
        arguments=("sql", "from gold.contacts limit 3", "--as", "ana"),
    ),
    Suggestion(
        purpose="Which subsidiaries of Brannoch, at any depth, operate assets in EMEA?",
        arguments=(
            *("graph", "company", "Brannoch Resources"),
            *("--follow", "subsidiaries+", "--where", "operates.located_in.region=EMEA"),
        ),
    ),
    Suggestion(
        purpose="What do our reports tell a subscriber? Ana, who is none, gets other hits.",
        arguments=("search", "How much will copper supply grow?", "--limit", "3", "--as", "ravi"),
    ),
    Suggestion(purpose="What do the rules say of this project?", arguments=("check",)),
    Suggestion(purpose="Edit a model or add a file to landing/, then publish the change:", arguments=("run",)),
)
