"""Everything that touches a neural network. Importing the package itself loads no heavy library."""

import os

# Each is read once, on import. Without the second, Transformers downloads and runs code for some models.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["USE_HUB_KERNELS"] = "NO"
