"""The process of the command line, which `python -m onetruth` starts too."""

import gc
import os

from onetruth.garbage import collect_late


def main() -> None:
    collect_late()
    # Looking for them reads every installed package, and one that is found may be another product's telemetry.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    from onetruth.cli import app

    try:
        app.main()
    finally:
        gc.freeze()  # which spares Python a last collection on its way out


if __name__ == "__main__":
    main()
