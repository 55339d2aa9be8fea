from pyiceberg.catalog.sql import SqlCatalog


def as_landed(project, name):
    """A live table, as an outside engine finds it."""
    catalog = SqlCatalog("onetruth", uri=f"sqlite:///{project.root}/.onetruth/state.db")
    try:
        return catalog.load_table(name).scan().to_arrow()
    finally:
        catalog.close()
