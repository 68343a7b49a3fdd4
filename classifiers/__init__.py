"""Arabic text classifiers that need no web stack. `docs/library.md` is the manual."""
