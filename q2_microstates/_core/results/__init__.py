"""The named results that pass between topics. Nothing here needs numba, so loading the plugin may import it.

Artifacts store these, under the keys that types/ gives them. A new field needs a key there.
"""
