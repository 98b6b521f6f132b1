"""Dirichlet-multinomial mixtures (Holmes, Harris and Quince 2012)."""
