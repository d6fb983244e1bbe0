"""The rule model: Bayesian induction of a matrix's rules from its pixels.

Read it in this order: `seeing` and `figures` find objects, `tracks` follows them from panel to
panel, `readings` measures them, and `language` lists the rules. `model` is the Pyro program of a
matrix, which `induce` inverts, and `choice` is that of a person. `solver` joins them.
"""
