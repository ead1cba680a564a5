"""Training the default linker. `python -m training` rebuilds it; see README.md."""
