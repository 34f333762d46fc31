"""The globals through which a script reaches the outside."""

from spyweb_hookrunner.bindings import files, network, storage, system
from spyweb_hookrunner.bindings.table import GLOBALS

# Importing a module enters its globals in the table.
__all__ = ["GLOBALS", "files", "network", "storage", "system"]
