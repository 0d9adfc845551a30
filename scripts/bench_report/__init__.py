"""What scripts/bench-report is made of."""
