"""Spares most cases the meter, which makes code several times slower. The meter still decides."""
