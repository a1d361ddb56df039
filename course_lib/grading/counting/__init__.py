"""Spares most notebooks the meter, which makes code several times slower."""
