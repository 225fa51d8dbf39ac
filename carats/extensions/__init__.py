"""The designer's four extensions. `carats.turn` and `carats.scoring` say where each one fits."""
