"""The data and verifiers of the built-in suite, whose prompts and solutions are in workflows/suite.

They run in the harness, so that neither an answer nor the seed is ever in a sandbox.
"""
