"""Everything that touches a neural network. Importing the package itself loads no heavy library."""

import os

# The hub client reads this once, when it is first imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
