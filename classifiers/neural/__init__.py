"""The parts that neural models share. Everything here needs torch."""
