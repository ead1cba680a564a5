"""Finding and judging pairs of facts that share no slot. It only records them; the fold gives the verdicts."""
