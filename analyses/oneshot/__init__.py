"""How well does a model classify characters from one example, beside people?"""
