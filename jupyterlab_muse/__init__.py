"""MUSE's server extension, and the files of its lab extension and command line."""


def _jupyter_labextension_paths() -> list[dict[str, str]]:
    return [{"src": "labextension", "dest": "jupyterlab-muse"}]
