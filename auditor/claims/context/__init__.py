"""A second opinion on a doubted remark, from its words in their order and those of the request and the calls.

The signs of `doubts` count words, and so cannot tell "it failed, then passed" from "it passed, then failed".
"""
