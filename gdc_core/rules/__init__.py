"""Rules: what they look for (phi), how often it should hold (mu), and how they are written down."""
