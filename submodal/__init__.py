"""Choose which nodes to label, predict the rest, and bound the error."""

import lazy_loader

# The public names are listed in __init__.pyi. Each loads on first use, which keeps the import quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
