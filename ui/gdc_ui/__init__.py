"""The command line and the page."""

import os

# Gradio reads this when it is first imported.
os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
