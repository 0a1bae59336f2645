import sys
from importlib.util import find_spec

if not find_spec("jupyterhub"):
    sys.exit('The hub service needs JupyterHub. Run: pip install "jupyterlab_muse[hub]"')

from .service import main

main()
