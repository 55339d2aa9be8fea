"""The public Python API. It stands above the server, which answers by calling the facade's methods."""

from collections.abc import Callable

from onetruth.project.facade import Facade
from onetruth.project.methods.base import Folder, command
from onetruth.project.methods.serving import PORT


class Project(Facade):
    """A method for each command. Results have the fields of the command's JSON as attributes."""

    @command
    def serve(
        self, port: int = PORT, *, artifacts: Folder | None = None, ready: Callable[[str], None] | None = None
    ) -> None:
        """Serves until it is interrupted. `ready` is told the address."""
        from onetruth.server.app import serve
        from onetruth.server.served import Origin

        serve(Origin(self._folder(), self._file(artifacts) if artifacts else None), port, ready or self._progress)


def open(folder: Folder = ".", *, progress: Callable[[str], None] | None = None) -> Project:
    """Opens the project in `folder`. `progress` is told of each step of long work."""
    return Project(folder, progress=progress)
