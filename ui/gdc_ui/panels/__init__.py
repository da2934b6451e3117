"""The server's side of each panel. Its markup and script are in `static`, under the same name."""
