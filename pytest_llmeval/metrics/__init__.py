"""Pure: from results to each metric's observations, and from those to an estimate."""
