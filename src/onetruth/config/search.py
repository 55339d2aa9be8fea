"""Sources of documents, records as text, and how they are indexed."""

from onetruth.values import Value


class SearchSettings(Value):
    pass


class Question(Value):
    name: str


class IndexedRecords(Value):
    name: str
