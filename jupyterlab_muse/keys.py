"""The keys and addresses that a user hands over. Each pair is one file that only they can read."""

import json
import os
import tempfile
from pathlib import Path

from .providers import Provider, endpoint_in, is_key


class Keys:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def _file(self, name: str) -> Path:
        # An agent has to ask before it reads a file of this name.
        return self.folder / name / "credentials.json"

    def read(self, name: str) -> Provider | None:
        try:
            saved = json.loads(self._file(name).read_bytes())
            if endpoint_in(saved["endpoint"]) and is_key(saved["key"]):
                return Provider(saved["key"], saved["endpoint"])
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            pass
        return Provider("", "", "Your saved key cannot be read. Set up the model again.")

    def write(self, name: str, provider: Provider) -> None:
        """Replaces both at once, so a key is never left with another key's address."""
        file = self._file(name)
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        file.parent.mkdir(0o700, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=file.parent)
        try:
            with open(descriptor, "w", encoding="utf-8") as stream:
                json.dump({"endpoint": provider.endpoint, "key": provider.key}, stream)
            os.replace(draft, file)
        finally:
            Path(draft).unlink(missing_ok=True)

    def remove(self, name: str) -> None:
        self._file(name).unlink(missing_ok=True)
