"""The default linker's two models: a reader that finds the facts in a turn, and a judge of pairs of them."""
