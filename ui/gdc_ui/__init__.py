"""The command line and the page."""

import os

# Gradio reads these when it is imported. Some would start servers outside our guard, or never return.
for name in [name for name in os.environ if name.startswith("GRADIO_")]:
    del os.environ[name]
os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
